//! Keeps a static glibc from loading the host's NSS modules. They were built for another glibc, and crash this one.

/// To be called before any thread starts. glibc has `files` and `dns` built in, so it loads nothing for them.
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
#[expect(unsafe_code, reason = "glibc has no other way to overrule nsswitch.conf")]
pub fn use_no_modules() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // With no HOME, the home folder is looked for in `passwd`.
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: both strings end in a zero and live for ever, and no look-up is under way.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static")))]
pub fn use_no_modules() {}
