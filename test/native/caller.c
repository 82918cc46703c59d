// Callers of generated code, for conventions.test.js.

typedef unsigned word;

// Here it is gcc that says where each convention passes its parameters.
void call_systemV(void (*entry)(word, word, word, word)) { entry(11, 22, 33, 44); }
void call_windows(void(__attribute__((ms_abi)) * entry)(word, word, word, word)) { entry(11, 22, 33, 44); }

// A state has the general registers at 0, xmm0 to xmm15 at 128, MXCSR at 384, and the top of the stack at 392.
// `call_in_state(entry, before, after)` loads the one, calls, and stores the other. It fills in `before`'s rsp.
__asm__(
    ".intel_syntax noprefix\n"
    ".macro each_general action\n"
    "  .set place, 0\n"
    "  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "    .if place != 0 && place != 32\n"
    "      \\action \\name\n"
    "    .endif\n"
    "    .set place, place + 8\n"
    "  .endr\n"
    ".endm\n"
    ".macro load_one name\n mov \\name, [rax + place]\n.endm\n"
    ".macro store_one name\n mov [rax + place], \\name\n.endm\n"
    ".lcomm own_state, 32\n"
    ".text\n"
    ".globl call_in_state\n"
    "call_in_state:\n"
    "  .irp name, rbx, rbp, r12, r13, r14, r15\n push \\name\n .endr\n"
    "  mov [rip + own_state], rdi\n"
    "  mov [rip + own_state + 8], rdx\n"
    "  mov [rip + own_state + 16], rsp\n"
    "  stmxcsr [rip + own_state + 24]\n"
    "  mov rax, rsi\n"
    "  .irp at, 4, 3, 2, 1, 0\n push [rax + 392 + 8 * \\at]\n .endr\n"
    "  mov [rax + 32], rsp\n"
    "  .irp at, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "    movups xmm\\at, [rax + 128 + 16 * \\at]\n"
    "  .endr\n"
    "  ldmxcsr [rax + 384]\n"
    "  each_general load_one\n"
    "  call [rip + own_state]\n"
    "  mov rax, [rip + own_state + 8]\n"
    "  each_general store_one\n"
    "  mov [rax + 32], rsp\n"
    "  .irp at, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "    movups [rax + 128 + 16 * \\at], xmm\\at\n"
    "  .endr\n"
    "  stmxcsr [rax + 384]\n"
    "  .irp at, 0, 1, 2, 3, 4\n pop [rax + 392 + 8 * \\at]\n .endr\n"
    "  ldmxcsr [rip + own_state + 24]\n"
    "  mov rsp, [rip + own_state + 16]\n"
    "  .irp name, r15, r14, r13, r12, rbp, rbx\n pop \\name\n .endr\n"
    "  ret\n"
    ".att_syntax\n");
