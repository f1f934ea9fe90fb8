//! Rules and terms as machine code, by Cranelift.
//!
//! A kernel either gives what the interpreter would, draw for draw, or reports a fault and leaves
//! the wording to the interpreter. Programs whose numbers may outgrow a word are not compiled.
//!
//! This file has all the `unsafe` code of the crate. It rests on two facts about every kernel: it
//! indexes states only by nodes of the network, whatever bits those states hold, and it reads
//! nothing else but arrays that the instance owns.

#![allow(unsafe_code)]

mod caller;
mod emitter;
mod expression;
mod kernels;
mod memory;
mod number;
mod sets;
mod statement;

use std::sync::{
    Mutex, OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use cranelift_codegen::{
    ir::{AbiParam, types},
    settings::{self, Configurable},
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use restab_core::{Action, Census, Coin, Status};
use restab_graph::Random;

use self::{caller::Caller, emitter::Emitter, kernels::Job};
use crate::Instance;

/// What every kernel returns on a fault. No share is this small.
const FAULT: i64 = i64::MIN;

/// Interpreting this many calls, at processes with few neighbors, takes about as long as compiling.
const WARM_UP: usize = 2000;

/// The states, a process or a second array, the generator or the caller, and where to put a result.
type Entry = unsafe extern "C" fn(*const u8, usize, *mut (), *mut u8) -> i64;

struct Kernel {
    entry: Entry,
    module: Mutex<Option<JITModule>>,
}

impl Kernel {
    fn new(instance: &Instance, stride: usize, job: Job) -> Option<Self> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in
            [("opt_level", "speed"), ("enable_verifier", verify), ("is_pic", "false")]
        {
            flags.set(name, value).expect("these are settings of Cranelift");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        if isa.pointer_type() != types::I64 || cfg!(target_endian = "big") {
            return None;
        }
        let mut module =
            JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        let mut context = module.make_context();
        let mut scratch = FunctionBuilderContext::new();
        context.func.signature.params.extend([AbiParam::new(types::I64); 4]);
        context.func.signature.returns.push(AbiParam::new(types::I64));
        let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        Emitter::new(builder, instance, stride).kernel(job)?.finalize(module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was declared with this signature and the host's calling convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
        Some(Self { entry, module: Mutex::new(Some(module)) })
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.module.get_mut().map(Option::take) {
            // SAFETY: `entry` is only called through a borrow of `self`, and none is left.
            unsafe { module.free_memory() };
        }
    }
}

/// A kernel that is compiled once it has been wanted often enough.
struct Lazy {
    job: Job,
    wanted: AtomicUsize,
    kernel: OnceLock<Option<Kernel>>,
}

/// The kernels of an instance whose states have `BYTES` bytes.
pub(crate) struct Kernels<'a, const BYTES: usize> {
    instance: &'a Instance,
    nodes: usize,
    status: Lazy,
    advance: Lazy,
    sweep: Lazy,
    actions: Lazy,
    fire: Lazy,
    shares: Vec<Lazy>,
}

impl<'a, const BYTES: usize> Kernels<'a, BYTES> {
    pub fn new(instance: &'a Instance) -> Self {
        let lazy = |job| Lazy { job, wanted: AtomicUsize::new(0), kernel: OnceLock::new() };
        Self {
            instance,
            nodes: instance.network().nodes(),
            status: lazy(Job::Status),
            advance: lazy(Job::Advance),
            sweep: lazy(Job::Sweep),
            actions: lazy(Job::Actions),
            fire: lazy(Job::Fire),
            shares: (0..instance.shares.len()).map(|term| lazy(Job::Share(term))).collect(),
        }
    }

    pub fn compile(&self) -> bool {
        self.shares.iter().for_each(|share| _ = self.warm(share, WARM_UP));
        [&self.status, &self.advance, &self.sweep, &self.actions, &self.fire]
            .map(|lazy| self.warm(lazy, WARM_UP).is_some())
            == [true; 5]
    }

    /// Leaves every call to the interpreter from now on.
    pub fn forgo(&self) {
        let own = [&self.status, &self.advance, &self.sweep, &self.actions, &self.fire];
        own.into_iter().chain(&self.shares).for_each(|lazy| _ = lazy.kernel.set(None));
    }

    #[cold]
    fn warm(&self, lazy: &Lazy, calls: usize) -> Option<Entry> {
        if lazy.wanted.fetch_add(calls, Relaxed) + calls < WARM_UP {
            return None;
        }
        Some(
            lazy.kernel.get_or_init(|| Kernel::new(self.instance, BYTES, lazy.job)).as_ref()?.entry,
        )
    }

    /// The kernel, provided that the states and the process are fit for it.
    #[inline(always)]
    fn entry(&self, lazy: &Lazy, calls: usize, states: &[[u8; BYTES]], p: usize) -> Option<Entry> {
        assert!(
            states.len() == self.nodes && p < states.len(),
            "a configuration has a state for each process"
        );
        match lazy.kernel.get() {
            Some(kernel) => Some(kernel.as_ref()?.entry),
            None => self.warm(lazy, calls * (1 + self.instance.network().degree(p) / 4)),
        }
    }

    #[inline(always)]
    fn read(&self, lazy: &Lazy, states: &[[u8; BYTES]], p: usize) -> Option<i64> {
        let entry = self.entry(lazy, 1, states, p)?;
        // SAFETY: `entry` has checked the first two arguments, and these kernels use no others.
        let result =
            unsafe { entry(states.as_ptr().cast(), p, std::ptr::null_mut(), std::ptr::null_mut()) };
        (result != FAULT).then_some(result)
    }

    #[inline(always)]
    pub fn status(&self, states: &[[u8; BYTES]], p: usize) -> Option<Status> {
        self.read(&self.status, states, p).map(|bits| Status(bits as u32))
    }

    #[inline(always)]
    pub fn share(&self, term: usize, states: &[[u8; BYTES]], p: usize) -> Option<i64> {
        self.read(&self.shares[term], states, p)
    }

    /// `None` without a kernel, and `Some(None)` on a fault.
    #[inline(always)]
    pub fn advance(
        &self,
        states: &[[u8; BYTES]],
        p: usize,
        random: &mut Random,
    ) -> Option<Option<[u8; BYTES]>> {
        let entry = self.entry(&self.advance, 1, states, p)?;
        let mut state = [0; BYTES];
        // SAFETY: `entry` has checked the first two arguments, and the kernel writes one state.
        let result = unsafe {
            entry(states.as_ptr().cast(), p, std::ptr::from_mut(random).cast(), state.as_mut_ptr())
        };
        Some((result != FAULT).then_some(state))
    }

    /// Appends the enabled actions, unless it tells that it could not.
    pub fn actions(&self, states: &[[u8; BYTES]], p: usize, into: &mut Vec<Action>) -> bool {
        let before = into.len();
        let listed = self.call(
            &self.actions,
            states,
            p,
            Caller { action: Action::default(), enabled: into, coin: None },
        );
        into.truncate(if listed.is_some() { usize::MAX } else { before });
        listed.is_some()
    }

    /// `None` without a kernel or on a fault. The coin may have been drawn from by then.
    pub fn fire(
        &self,
        states: &[[u8; BYTES]],
        p: usize,
        action: Action,
        coin: &mut dyn Coin,
    ) -> Option<[u8; BYTES]> {
        self.call(
            &self.fire,
            states,
            p,
            Caller { action, enabled: &mut Vec::new(), coin: Some(coin) },
        )
    }

    fn call(
        &self,
        lazy: &Lazy,
        states: &[[u8; BYTES]],
        p: usize,
        mut caller: Caller,
    ) -> Option<[u8; BYTES]> {
        let entry = self.entry(lazy, 1, states, p)?;
        let mut state = [0; BYTES];
        // SAFETY: `entry` has checked the first two arguments. These kernels only hand the third back to
        // its own functions, and write at most one state.
        let result = unsafe {
            entry(states.as_ptr().cast(), p, (&raw mut caller).cast(), state.as_mut_ptr())
        };
        (result != FAULT).then_some(state)
    }

    pub fn sweep(
        &self,
        old: &[[u8; BYTES]],
        new: &mut [[u8; BYTES]],
        random: &mut Random,
    ) -> Option<Census> {
        let entry = self.entry(&self.sweep, old.len(), old, 0)?;
        assert_eq!(new.len(), old.len());
        let mut census = Census::default();
        let new = new.as_mut_ptr().expose_provenance();
        // SAFETY: both arrays have a state for each node, and the kernel writes one census.
        let result = unsafe {
            entry(
                old.as_ptr().cast(),
                new,
                std::ptr::from_mut(random).cast(),
                census.as_mut_ptr().cast(),
            )
        };
        (result != FAULT).then_some(census)
    }
}
