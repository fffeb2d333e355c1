//! Reads, writes and disassembles DXBC containers and shader model 4 and 5 bytecode.
