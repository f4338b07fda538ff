//! The policies that come with cirrosim. They use the SDK alone, as anyone's would.

mod spot;

/// The table of them all.
pub fn table() -> &'static cirrosim_sdk::export::Table {
    cirrosim_sdk::table!(
        spot::on_demand::OnDemand,
        spot::fixed_bid::FixedBid,
        spot::q_learning::QLearning,
        spot::mdp::Mdp,
        spot::greedy::Greedy,
        spot::uniform_progress::UniformProgress,
        spot::young_daly::YoungDaly,
        spot::rising_edge::RisingEdge,
        spot::hindsight::Hindsight,
    )
}
