/* The simple loops whose times were published, at each LMUL. Each is named BENCHMARK_VARIANT_mLMUL.
 *
 * All take a0 = the number of input bytes, a1 = the input, a2 = the output, a3 = a fill byte or a table.
 * t0 is the length of a strip. A job is five macros, between which a loop shape puts its own counting.
 * Label 1 starts a function's main loop, which is the first to branch backwards.
 */
    .text

.macro function name, m
    .globl \name\()_m\m
\name\()_m\m:
.endm

/* ---- Jobs ---- */

.macro memcpy_open m
.endm
.macro memcpy_first
    vle8.v v8, (a1)
    add a1, a1, t0
.endm
.macro memcpy_use
.endm
.macro memcpy_second
    vse8.v v8, (a2)
    add a2, a2, t0
.endm
.macro memcpy_close
    ret
.endm

.macro memset_open m
    vsetvli t0, zero, e8, m\m, ta, ma
    vmv.v.x v8, a3
.endm
.macro memset_first
    vse8.v v8, (a2)
.endm
.macro memset_use
.endm
.macro memset_second
    add a2, a2, t0
.endm
.macro memset_close
    ret
.endm

/* A character starts at each byte that is not 10xxxxxx: as a signed number, one above -65. */
.macro starts count, at, bytes=v8, marks=v16
    vle8.v \bytes, (\at)
    vmsgt.vx \marks, \bytes, a3
    vcpop.m \count, \marks
.endm
.macro utf8_count_open m
    li a2, 0
    li a3, -65
.endm
.macro utf8_count_first
    starts t1, a1
.endm
.macro utf8_count_use
    add a2, a2, t1
.endm
.macro utf8_count_second
    add a1, a1, t0
.endm
.macro utf8_count_close
    mv a0, a2
    ret
.endm

/* ---- Loop shapes ---- */

.macro counted_strip job
    \job\()_first
    \job\()_use
    sub a0, a0, t0
    \job\()_second
.endm

.macro until_done job, m
    beqz a0, 9f
8:  vsetvli t0, a0, e8, m\m, ta, ma
    counted_strip \job
    bnez a0, 8b
9:  \job\()_close
.endm

/* vsetvli chooses every strip. */
.macro plain job, m
    function \job\()_rvv, \m
    \job\()_open \m
1:  vsetvli t0, a0, e8, m\m, ta, ma
    counted_strip \job
    bnez a0, 1b
    \job\()_close
.endm

/* A short first strip brings `pointer` to a multiple of VLMAX, unless the job is under 2**least strips long. */
.macro aligning job, variant, pointer, m, least=0
    function \job\()_\variant, \m
    \job\()_open \m
    vsetvli t0, zero, e8, m\m, ta, ma
    slli t2, t0, \least
    addi t0, t0, -1
    bltu a0, t2, 2f
    neg t2, \pointer
    and t0, t0, t2
    vsetvli zero, t0, e8, m\m, ta, ma
1:  counted_strip \job
2:  vsetvli t0, a0, e8, m\m, ta, ma
    bnez a0, 1b
    \job\()_close
.endm

/* The remainder goes first, so that every later strip can ask for VLMAX. */
.macro remainder_first job, m
    function \job\()_rvv_vlmax, \m
    \job\()_open \m
    vsetvli t2, zero, e8, m\m, ta, ma
    addi t2, t2, -1
    and t2, t2, a0
    vsetvli t0, t2, e8, m\m, ta, ma
1:  \job\()_first
    sub a0, a0, t0
    \job\()_second
    vsetvli t0, zero, e8, m\m, ta, ma
    \job\()_use
    bnez a0, 1b
    \job\()_close
.endm

/* No vsetvli in the loop: strips of one length until `pointer` reaches t3, and the remainder afterwards. */
.macro remainder_last job, variant, pointer, m, longest=0
    function \job\()_\variant, \m
    \job\()_open \m
.if \longest
    li t2, \longest
    minu t2, t2, a0
    vsetvli t0, t2, e8, m\m, ta, ma
.else
    vsetvli t0, a0, e8, m\m, ta, ma
.endif
    add t3, \pointer, a0
    remu a0, a0, t0
    sub t3, t3, a0
1:  \job\()_first
    \job\()_use
    \job\()_second
    bltu \pointer, t3, 1b
    vsetvli t0, a0, e8, m\m, ta, ma
    \job\()_first
    \job\()_use
    \job\()_second
    \job\()_close
.endm

/* ---- Loops unrolled four times ---- */

.macro unrolled_memset m
    function memset_rvv_tail_4x, \m
    memset_open \m
    slli t2, t0, 2
    add t3, a2, a0
    bltu a0, t2, 2f
    remu a0, a0, t2
    sub t3, t3, a0
1:
.rept 4
    memset_first
    memset_second
.endr
    bltu a2, t3, 1b
2:  until_done memset, \m
.endm

/* The four counts are added up only at the end of a pass, so that nothing waits for the first three. */
.macro unrolled_counts m
    function utf8_count_rvv_4x, \m
    utf8_count_open \m
1:
.irp count, t1, t2, t3, t4
    vsetvli t0, a0, e8, m\m, ta, ma
    starts \count, a1
    sub a0, a0, t0
    add a1, a1, t0
.endr
.irp count, t1, t2, t3, t4
    add a2, a2, \count
.endr
    bnez a0, 1b
    utf8_count_close

    /* Whole strips only. The first two of a pass are interleaved. */
    function utf8_count_rvv_4x_tail, \m
    utf8_count_open \m
    vsetvli t0, zero, e8, m\m, ta, ma
    slli t5, t0, 2
    bltu a0, t5, 2f
1:  vsetvli zero, zero, e8, m\m, ta, ma
    add a4, a1, t0
    sh1add a5, t0, a1
    vle8.v v8, (a1)
    vle8.v v16, (a4)
    vmsgt.vx v8, v8, a3
    vmsgt.vx v16, v16, a3
    vcpop.m t1, v8
    vcpop.m t2, v16
    add a2, a2, t1
    sh1add a4, t0, a4
    add a2, a2, t2
    starts t1, a5, v8, v8
    add a2, a2, t1
    sub a0, a0, t5
    add a1, a1, t5
    starts t1, a4, v8, v8
    add a2, a2, t1
    bgeu a0, t5, 1b
2:  until_done utf8_count, \m
.endm

/* ---- LUT4: replace each byte, in place, by the entry of a table of 16 that its low half picks ---- */

.macro lookup variant, m, how:vararg
    function LUT4_rvv_\variant, \m
.ifnc \variant, vluxei8
.ifnc \variant, vloxei8
    vsetivli zero, 16, e8, m1, ta, ma
    vle8.v v0, (a3)
.endif
.endif
1:  vsetvli t0, a0, e8, m\m, ta, ma
    vle8.v v8, (a1)
    vand.vi v8, v8, 15
    \how
    vse8.v v16, (a1)
    sub a0, a0, t0
    add a1, a1, t0
    bnez a0, 1b
    ret
.endm

.macro gather_one m, register, into, indices
.if \register < \m
    vrgather.vv \into, v0, \indices
.endif
.endm

.macro gather_each_register m
    vsetvli t1, zero, e8, m1, ta, ma
    gather_one \m, 0, v16, v8
    gather_one \m, 1, v17, v9
    gather_one \m, 2, v18, v10
    gather_one \m, 3, v19, v11
    gather_one \m, 4, v20, v12
    gather_one \m, 5, v21, v13
    gather_one \m, 6, v22, v14
    gather_one \m, 7, v23, v15
    vsetvli zero, t0, e8, m\m, ta, ma
.endm

/* ---- ascii_to_utf16: give each byte a high half of zero. `wide` is twice LMUL ---- */

.macro by_ext m, wide
    vsetvli t0, a0, e8, m\m, ta, ma
    vle8.v v16, (a1)
    vsetvli zero, zero, e16, m\wide, ta, ma
    vzext.vf2 v8, v16
    vse16.v v8, (a2)
.endm

.macro by_vsseg m, wide
    vsetvli t0, a0, e8, m\m, ta, ma
    vle8.v v8, (a1)
    vsseg2e8.v v8, (a2)
.endm

.macro by_vss m, wide
    vsetvli t0, a0, e16, m\wide, ta, ma
    vse16.v v8, (a2)
    vsetvli t0, a0, e8, m\m, ta, ma
    vle8.v v16, (a1)
    vsse8.v v16, (a2), t2
.endm

.macro widen variant, m, wide
    function ascii_to_utf16_rvv_\variant, \m
.ifnc \variant, ext
    li t2, 2
    vsetvli t0, zero, e16, m\wide, ta, ma
    vmv.v.i v8, 0
.endif
1:  by_\variant \m, \wide
    sub a0, a0, t0
    slli t1, t0, 1
    add a1, a1, t0
    add a2, a2, t1
    bnez a0, 1b
    ret
.endm

/* ---- mergelines: delete each backslash that a newline follows, and that newline, in place. Gives the new length ----
 *
 * v8 has the bytes that may be kept, and t1 the byte before the strip. A loop that may `skip` stores a strip with no
 * pair in it as it is.
 */

.macro merging name, m
    function mergelines_rvv_\name, \m
    mv a2, a1
    mv a4, a1
    li a3, 92
.endm

.macro unless_pair into, firsts, seconds
    vmsne.vx \into, \firsts, a3
    vmsne.vi v2, \seconds, 10
    vmor.mm \into, \into, v2
.endm

.macro keep_marked skip
    vcompress.vm v24, v8, v0
    vcpop.m t4, v0
.if \skip
    vmv.v.v v8, v24
.endif
.endm

/* Store t4 bytes, and go t0 further in the input. */
.macro store_kept m, skip
3:  vsetvli zero, t4, e8, m\m, ta, ma
.if \skip
    vse8.v v8, (a2)
.else
    vse8.v v24, (a2)
.endif
    add a1, a1, t0
    lbu t1, -1(a1)
    sub a0, a0, t0
    add a2, a2, t4
    bnez a0, 1b
.endm

/* Compares each byte with both its neighbours. */
.macro by_slides name, m, skip
    merging \name, \m
    li t1, 0
1:  vsetvli t0, a0, e8, m\m, ta, ma
    li t2, 0
    beq t0, a0, 2f
    add t3, a1, t0
    lbu t2, (t3)
2:  vle8.v v8, (a1)
    vslide1up.vx v16, v8, t1
.if \skip
    unless_pair v0, v16, v8
    vcpop.m t4, v0
    addi t3, t2, -10
    seqz t3, t3
    sub t4, t4, t3
    beq t4, t0, 3f
    vslide1down.vx v24, v8, t2
.else
    vslide1down.vx v24, v8, t2
    unless_pair v0, v16, v8
.endif
    unless_pair v1, v8, v24
    vmand.mm v0, v0, v1
    keep_marked \skip
    store_kept \m, \skip
    sub a0, a2, a4
    ret
.endm

/* Finds where pairs start, and shifts that mask by a bit for their ends. `bits` is the LMUL of a mask's bytes.
 * The output lags the input by a byte. A strip that loses an odd number ends inside a pair, whose newline is then
 * passed over. t5 is odd if the input ended so.
 */
.macro by_mask_shift name, m, bits, skip
    merging \name, \m
    li a5, -1
    li t5, 0
    lbu t1, (a1)
    addi a0, a0, -1
    addi a1, a1, 1
    beqz a0, 4f
1:  vsetvli t0, a0, e8, m\m, ta, ma
    vle8.v v16, (a1)
    vslide1up.vx v8, v16, t1
    unless_pair v0, v8, v16
.if \skip
    vcpop.m t4, v0
    beq t4, t0, 3f
.endif
    vsetvli t2, zero, e8, \bits, ta, ma
    vslide1up.vx v1, v0, a5
    vsrl.vi v1, v1, 7
    vadd.vv v2, v0, v0
    vor.vv v1, v1, v2
    vsetvli zero, t0, e8, m\m, ta, ma
    vmand.mm v0, v0, v1
    keep_marked \skip
    sltu t2, t0, a0
    sub t5, t0, t4
    and t2, t2, t5
    add t0, t0, t2
    sub t5, t5, t2
    store_kept \m, \skip
4:  andi t5, t5, 1
    bnez t5, 5f
    sb t1, (a2)
    addi a2, a2, 1
5:  sub a0, a2, a4
    ret
.endm

/* ---- The functions ---- */

.macro at_lmul m, bits
    plain memcpy, \m
    aligning memcpy, rvv_align_dest, a2, \m
    aligning memcpy, rvv_align_src, a1, \m
    aligning memcpy, rvv_align_dest_hybrid, a2, \m, 8
    remainder_first memcpy, \m
    remainder_last memcpy, rvv_tail, a2, \m
    remainder_last memcpy, rvv_128, a2, \m, 16

    plain memset, \m
    aligning memset, rvv_align, a2, \m
    remainder_first memset, \m
    remainder_last memset, rvv_tail, a2, \m
    unrolled_memset \m

    plain utf8_count, \m
    aligning utf8_count, rvv_align, a1, \m
    remainder_first utf8_count, \m
    remainder_last utf8_count, rvv_tail, a1, \m
    remainder_last utf8_count, rvv_128, a1, \m, 16
    unrolled_counts \m

    lookup vrgather, \m, vrgather.vv v16, v0, v8
    lookup vluxei8, \m, vluxei8.v v16, (a3), v8
    lookup vloxei8, \m, vloxei8.v v16, (a3), v8
.if \m > 1
    lookup m1_vrgathers, \m, gather_each_register \m
.endif

    by_slides vslide, \m, 0
    by_slides vslide_skip, \m, 1
    by_mask_shift mshift, \m, \bits, 0
    by_mask_shift mshift_skip, \m, \bits, 1
.endm

    at_lmul 1, mf8
    at_lmul 2, mf4
    at_lmul 4, mf2
    at_lmul 8, m1

.irp way, ext, vsseg, vss
    widen \way, 1, 2
    widen \way, 2, 4
    widen \way, 4, 8
.endr
