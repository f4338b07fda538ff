//! The bundled policies as a plugin like anyone's. The root package's `build.rs` builds it.
//!
//! It is a crate of its own so that `cirrosim-policies` exports no symbol, and other plugins can reuse it.

cirrosim_sdk::export!(@table cirrosim_policies::table());
