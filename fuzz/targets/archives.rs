#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| orderlint::dev::fuzz::archives(data));
