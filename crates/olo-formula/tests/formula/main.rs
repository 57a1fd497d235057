//! olo-formula through its public interface.

mod expressions;
mod fuzz;
mod losses;
