#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hotseam::fuzzing::code_list(bytes));
