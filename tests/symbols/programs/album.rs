// Stalls in a trait's method of a generic type, below a function with a very long name.

use std::collections::HashMap;
use std::os::raw::{c_int, c_long};

type Index = HashMap<String, HashMap<String, Vec<u8>>>;

#[link(name = "glib-2.0")]
extern "C" {
    fn g_timeout_add(interval: u32, function: extern "C" fn(usize) -> c_int, data: usize) -> u32;
    fn g_main_context_iteration(context: usize, may_block: c_int) -> c_int;
    fn clock() -> c_long;
}

struct Photo<Depth>(Depth);

trait Develop {
    fn develop(&self);
}

impl<Depth: Copy> Develop for Photo<Depth> {
    #[inline(never)]
    fn develop(&self) {
        let end = unsafe { clock() } + 125_000;
        while unsafe { clock() } < end {
            for _ in 0..200_000 {
                unsafe { std::ptr::read_volatile(&self.0) };
            }
        }
    }
}

#[inline(always)]
fn import<Catalog>() {
    Photo(16u16).develop();
}

extern "C" fn on_drop(_: usize) -> c_int {
    import::<Index>();
    0
}

fn main() {
    unsafe {
        g_timeout_add(1, on_drop, 0);
        while g_main_context_iteration(0, 1) == 0 {}
        g_main_context_iteration(0, 0);
    }
}
