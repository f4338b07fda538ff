"""Waits for a bargain while there is time to spare, and pays up to the on-demand price when there is not."""

from cirrosim import param
from cirrosim.spot import Bidder, Decision, Job, Markets


class Policy(Bidder):
    """Bids low while there is time to spare"""

    name = "my-policy"
    bargain = param.number("The low bid, as a share of the on-demand price", default=0.3, min=0, max=1)
    reserve = param.duration("With no more slack than this, it bids the on-demand price", default="4h")

    # Called for each job in each slot. The other answers are `Decision.WAIT` and `Decision.ON_DEMAND`.
    def decide(self, job: Job, markets: Markets) -> Decision:
        on_demand = markets.on_demand_price()
        if on_demand is None:
            return Decision.WAIT
        return Decision.bid(self.bargain * on_demand if job.slack > self.reserve else on_demand)
