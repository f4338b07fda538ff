/* Draws a few servers at random, and gives the task to the one that would finish it first. */
#include <stdlib.h>

#include "cirrosim.h"

/* All state lives here, never in a global: one process runs many instances. */
typedef struct {
    const cirrosim_host *host;
    int64_t samples;
} instance;

static void *create(const cirrosim_policy *policy, const cirrosim_host *host) {
    instance *self = malloc(sizeof *self);
    (void)policy;
    if (!self) {
        host->fail(host, "out of memory");
        return NULL;
    }
    self->host = host;
    self->samples = host->param(host, "samples")->integer;
    return self;
}

/* Called for each task. Chance comes from the host, so that a seed always gives the same result. */
static void decide(void *state, const cirrosim_cluster_state *cluster, const cirrosim_cluster_batch *batch,
                   cirrosim_cluster_decision *decision) {
    const instance *self = state;
    cirrosim_time earliest = 0;
    for (int64_t drawn = 0; drawn < self->samples; drawn++) {
        uint32_t server = cluster->available_servers[self->host->random_below(self->host, cluster->available_count)];
        cirrosim_time finish = cluster->estimate(cluster, batch, batch->oldest, server, cluster->now, NULL, NULL);
        if (drawn == 0 || finish < earliest) {
            earliest = finish;
            decision->server = server;
        }
    }
}

static const cirrosim_param samples = {
    .size = sizeof samples, .kind = CIRROSIM_PARAM_INTEGER, .name = "samples", .default_value = "4",
    .help = "How many servers to draw", .min = 1, .max = 1000,
};
static const cirrosim_param *const params[] = {&samples};
static const cirrosim_cluster_calls calls = {.size = sizeof calls, .decide = decide};

static const cirrosim_policy policy = {
    .size = sizeof policy,
    .name = "in-c",
    .model = CIRROSIM_CLUSTER,
    .help = "The earliest finish among a few random servers",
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
