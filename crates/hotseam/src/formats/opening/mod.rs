//! From paths to one run: files, archives and folders, each read once.

pub mod files;
pub mod folders;
pub mod gathered;
pub mod groups;
mod listing;
pub mod open;
pub mod repeats;
pub mod run_folder;
