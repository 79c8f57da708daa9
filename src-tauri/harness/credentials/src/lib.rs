//! Where Belay keeps what is private: the data folder, and API keys in the OS keychain.
//!
//! The desktop shell and the command line share these, so both find the same data and keys.

mod folder;
mod keychain;

pub use folder::{FolderError, create_data_folder, data_folder};
pub use keychain::{KeychainError, delete, get, hold, set};
