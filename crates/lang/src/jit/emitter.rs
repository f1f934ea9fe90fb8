//! The function under construction, and its control flow.
//!
//! Methods return `None` for what cannot be compiled.

use cranelift_codegen::ir::{
    AbiParam, Block, InstBuilder, Signature, Type, Value, condcodes::IntCC, types::I64,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use restab_graph::Random;

use super::{FAULT, caller, number::Number};
use crate::{Instance, instance::Machine};

/// Unrolling and inlining stop the compilation past this many instructions.
const MAX_INSTRUCTIONS: usize = 200_000;

pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub instance: &'a Instance,
    pub machine: &'a Machine,
    pub stride: usize,
    /// The four arguments of every kernel.
    pub states: Value,
    pub second: Value,
    /// The generator, or in a kernel that is told what to do, the [`caller::Caller`].
    pub source: Value,
    pub has_caller: bool,
    pub result: Value,
    fault: Block,
    pub locals: Vec<Number>,
    /// While a rule fires, the words of the process's own state.
    pub writes: Vec<Variable>,
    /// While entries of an array are written: the port, and the words that they go to for now.
    pub ports: Option<(Value, Vec<Variable>)>,
    /// Whether `self` is enabled, where that is already computed.
    pub enabled: Option<Value>,
    /// The most times that the loops around this point run, together.
    pub repeats: f64,
}

extern "C" fn word(random: &mut Random) -> u64 {
    random.word()
}

extern "C" fn below(random: &mut Random, bound: u64) -> u64 {
    random.below(bound)
}

impl<'a> Emitter<'a> {
    pub fn new(mut builder: FunctionBuilder<'a>, instance: &'a Instance, stride: usize) -> Self {
        let entry = builder.create_block();
        let fault = builder.create_block();
        builder.set_cold_block(fault);
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let [states, second, source, result] =
            [0, 1, 2, 3].map(|at| builder.block_params(entry)[at]);
        let machine = &instance.machine;
        let locals = Vec::new();
        let writes = Vec::new();
        Self {
            builder,
            instance,
            machine,
            stride,
            states,
            second,
            source,
            has_caller: false,
            result,
            fault,
            locals,
            writes,
            ports: None,
            enabled: None,
            repeats: 1.0,
        }
    }

    pub fn finish(mut self, result: Value) -> FunctionBuilder<'a> {
        self.builder.ins().return_(&[result]);
        self.builder.switch_to_block(self.fault);
        let fault = self.constant(FAULT);
        self.builder.ins().return_(&[fault]);
        self.builder.seal_all_blocks();
        self.builder
    }

    pub fn has_room(&self) -> Option<()> {
        (self.builder.func.dfg.num_insts() < MAX_INSTRUCTIONS).then_some(())
    }

    pub fn constant(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    /// Comparisons and narrow loads give less than a word.
    pub fn widen(&mut self, value: Value) -> Value {
        if self.type_of(value) == I64 { value } else { self.builder.ins().uextend(I64, value) }
    }

    pub fn compare(&mut self, condition: IntCC, a: Value, b: Value) -> Value {
        let holds = self.builder.ins().icmp(condition, a, b);
        self.widen(holds)
    }

    pub fn compare_to(&mut self, condition: IntCC, a: Value, b: i64) -> Value {
        let b = self.constant(b);
        self.compare(condition, a, b)
    }

    pub fn plus(&mut self, a: Value, b: i64) -> Value {
        let b = self.constant(b);
        self.builder.ins().iadd(a, b)
    }

    pub fn variable(&mut self, initial: Value) -> Variable {
        let variable = self.builder.declare_var(I64);
        self.builder.def_var(variable, initial);
        variable
    }

    pub fn counter(&mut self) -> Variable {
        let zero = self.constant(0);
        self.variable(zero)
    }

    pub fn add_to(&mut self, variable: Variable, amount: Value) {
        let old = self.builder.use_var(variable);
        let new = self.builder.ins().iadd(old, amount);
        self.builder.def_var(variable, new);
    }

    pub fn set_if(&mut self, condition: Value, variable: Variable, value: Value) {
        let old = self.builder.use_var(variable);
        let new = self.builder.ins().select(condition, value, old);
        self.builder.def_var(variable, new);
    }

    pub fn fault_if(&mut self, condition: Value) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, self.fault, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    pub fn fault_unless(&mut self, condition: IntCC, a: Value, b: i64) {
        use cranelift_codegen::ir::condcodes::CondCode;
        let fails = self.compare_to(condition.complement(), a, b);
        self.fault_if(fails);
    }

    /// Emits `arm(true)` and `arm(false)`, of which the condition runs one.
    pub fn branch(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Option<()>,
    ) -> Option<()> {
        let [then, otherwise, after] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        for (block, taken) in [(then, true), (otherwise, false)] {
            self.builder.switch_to_block(block);
            arm(self, taken)?;
            self.builder.ins().jump(after, &[]);
        }
        self.builder.switch_to_block(after);
        Some(())
    }

    pub fn when(
        &mut self,
        condition: Value,
        mut then: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.branch(condition, |this, taken| if taken { then(this) } else { Some(()) })
    }

    /// Jumps to `exit` if the condition holds.
    pub fn leave_if(&mut self, condition: Value, exit: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, exit, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    pub fn arrive(&mut self, exit: Block) {
        self.builder.ins().jump(exit, &[]);
        self.builder.switch_to_block(exit);
    }

    /// A loop over `start..end`.
    pub fn repeat(
        &mut self,
        start: Value,
        end: Value,
        body: impl FnOnce(&mut Self, Value) -> Option<()>,
    ) -> Option<()> {
        let top = self.builder.create_block();
        let after = self.builder.create_block();
        let counter = self.variable(start);
        let any = self.builder.ins().icmp(IntCC::SignedLessThan, start, end);
        self.builder.ins().brif(any, top, &[], after, &[]);
        self.builder.switch_to_block(top);
        let index = self.builder.use_var(counter);
        body(self, index)?;
        let next = self.plus(index, 1);
        self.builder.def_var(counter, next);
        let more = self.builder.ins().icmp(IntCC::SignedLessThan, next, end);
        self.builder.ins().brif(more, top, &[], after, &[]);
        self.builder.switch_to_block(after);
        Some(())
    }

    pub fn random_word(&mut self) -> Value {
        self.call(word as *const (), &[self.source])
    }

    /// Uniform below `bound`, which is at least 1. As in the interpreter, 1 takes no draw.
    pub fn random_below(&mut self, bound: Value) -> Option<Value> {
        let drawn = self.counter();
        let several = self.compare_to(IntCC::NotEqual, bound, 1);
        self.when(several, |this| {
            let draw =
                if this.has_caller { caller::uniform as *const () } else { below as *const () };
            let value = this.call(draw, &[this.source, bound]);
            this.builder.def_var(drawn, value);
            Some(())
        })?;
        Some(self.builder.use_var(drawn))
    }

    pub fn call(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params.extend(arguments.iter().map(|_| AbiParam::new(I64)));
        signature.returns.push(AbiParam::new(I64));
        let signature = self.builder.import_signature(signature);
        let address = self.constant(function as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }
}
