/* Waits for a bargain while there is time to spare, and pays up to the on-demand price when there is not. */
#include <stdlib.h>

#include "cirrosim.h"

/* All state lives here, never in a global: one process runs many instances. */
typedef struct {
    double bargain;
    cirrosim_time reserve;
} instance;

static void *create(const cirrosim_policy *policy, const cirrosim_host *host) {
    instance *self = malloc(sizeof *self);
    (void)policy;
    if (!self) {
        host->fail(host, "out of memory");
        return NULL;
    }
    self->bargain = host->param(host, "bargain")->number;
    self->reserve = host->param(host, "reserve")->integer;
    return self;
}

/* Called for each job in each slot. The other actions are CIRROSIM_ACTION_WAIT and CIRROSIM_ACTION_ON_DEMAND. */
static void decide(void *state, const cirrosim_spot_job *job, const cirrosim_spot_markets *markets,
                   cirrosim_spot_decision *decision) {
    const instance *self = state;
    double on_demand = markets->on_demand_price[0];
    decision->action = CIRROSIM_ACTION_BID;
    decision->bid = job->slack > self->reserve ? self->bargain * on_demand : on_demand;
}

static const cirrosim_param bargain = {
    .size = sizeof bargain, .kind = CIRROSIM_PARAM_NUMBER, .name = "bargain", .default_value = "0.3",
    .help = "The low bid, as a share of the on-demand price", .min = 0, .max = 1,
};
static const cirrosim_param reserve = {
    .size = sizeof reserve, .kind = CIRROSIM_PARAM_DURATION, .name = "reserve", .default_value = "4h",
    .help = "With no more slack than this, it bids the on-demand price",
};
static const cirrosim_param *const params[] = {&bargain, &reserve};
static const cirrosim_spot_calls calls = {.size = sizeof calls, .decide = decide};

static const cirrosim_policy policy = {
    .size = sizeof policy,
    .name = "in-c",
    .model = CIRROSIM_SPOT,
    .help = "Bids low while there is time to spare",
    .calls = &calls,
    .create = create,
    .destroy = free,
    .params = params,
    .param_count = sizeof params / sizeof *params,
};

const cirrosim_plugin *cirrosim_entry(void) {
    static const cirrosim_policy *const policies[] = {&policy};
    static const cirrosim_plugin plugin = {
        .size = sizeof plugin, .abi_version = CIRROSIM_ABI_VERSION, .policies = policies, .policy_count = 1,
    };
    return &plugin;
}
