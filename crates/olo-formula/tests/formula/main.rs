//! olo-formula through its public interface.

mod expressions;
