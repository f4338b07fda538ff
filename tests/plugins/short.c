/* A plugin from a time when the structs were shorter. What lies past each `size` would crash a host that read it. */
#include <stddef.h>

#include "cirrosim.h"

static void decide(void *instance, const cirrosim_spot_job *job, const cirrosim_spot_markets *markets, cirrosim_spot_decision *decision) {
    (void)instance, (void)job, (void)markets;
    decision->action = CIRROSIM_ACTION_ON_DEMAND;
}

static const cirrosim_spot_calls calls = {
    .size = offsetof(cirrosim_spot_calls, begin), .decide = decide, .end = (void (*)(void *))8,
};
static const cirrosim_policy policy = {
    .size = offsetof(cirrosim_policy, create), .name = "short", .model = CIRROSIM_SPOT, .calls = &calls,
    .destroy = (void (*)(void *))8, .params = (const cirrosim_param *const *)8, .param_count = 3,
};

const cirrosim_plugin *cirrosim_entry(void) {
    static const cirrosim_policy *const policies[] = {&policy};
    static const cirrosim_plugin plugin = {.size = sizeof plugin, .abi_version = 1, .policies = policies, .policy_count = 1};
    return &plugin;
}
