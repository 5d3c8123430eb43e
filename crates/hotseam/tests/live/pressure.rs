//! Heap and lock problems are named as such.
