//! C's standard output, which plugins share with the process.

/// C holds back what is printed to a pipe, so a crash would lose the very lines that explain it. Call this before any
/// plugin is loaded. It does nothing on systems other than Linux and macOS.
pub fn flush_c_output_by_line() {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use std::ffi::{c_char, c_int, c_void};

        const LINE_BUFFERED: c_int = 1;
        unsafe extern "C" {
            #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
            static stdout: *mut c_void;
            fn setvbuf(stream: *mut c_void, buffer: *mut c_char, mode: c_int, size: usize) -> c_int;
        }
        // SAFETY: `stdout` is the C library's own stream, and a null buffer leaves the memory to that library.
        unsafe { setvbuf(stdout, std::ptr::null_mut(), LINE_BUFFERED, 4096) };
    }
}
