#include "go_asm.h"
#include "textflag.h"

#define LOAD(p, a, b, c, d) VMOVDQU (p), a; VMOVDQU 32(p), b; VMOVDQU 64(p), c; VMOVDQU 96(p), d

// NARROW packs two registers of 32-bit values into the first, saturating and in order.
#define NARROW(a, b) VPACKSSDW b, a, a; VPERMQ $0xD8, a, a

// ONE and TWO add the products of a pair of inputs with eight columns' weights, for one row and for two.
#define ONE(at, sum) VPMADDWD at(BX), Y12, Y8; VPADDD Y8, sum, sum
#define TWO(at, first, second) VMOVDQU at(BX), Y8; VPMADDWD Y8, Y12, Y9; VPMADDWD Y8, Y13, Y8; VPADDD Y9, first, first; VPADDD Y8, second, second
#define FIRST(n) VPBROADCASTD (4*n)(AX), Y12; ONE((128*n), Y0)
#define PAIR1(n) FIRST(n); ONE((128*n+32), Y1); ONE((128*n+64), Y2); ONE((128*n+96), Y3)
#define PAIR2(n) VPBROADCASTD (4*n)(AX), Y12; VPBROADCASTD (4*n)(AX)(R9*2), Y13; \
	TWO((128*n), Y0, Y4); TWO((128*n+32), Y1, Y5); TWO((128*n+64), Y2, Y6); TWO((128*n+96), Y3, Y7)

// FINISH stores a row and moves on to the next.
#define HALF(at, a, b) VPSRAD $const_weightShift, a, a; VPSRAD $const_weightShift, b, b; NARROW(a, b); \
	VPMAXSW Y14, a, a; VPADDSW at(R10), a, a; VMOVDQU a, at(DI)
#define FINISH(a, b, c, d) HALF(0, a, b); HALF(32, c, d); \
	MOVQ product_outStride(R8), AX; LEAQ (DI)(AX*2), DI; MOVQ product_baseStride(R8), AX; LEAQ (R10)(AX*2), R10; LEAQ (SI)(R9*2), SI

#define START MOVQ product_weights(R8), BX; MOVQ product_taps(R8), R11; MOVQ SI, R12
#define TAP MOVQ R12, AX; MOVQ product_depth(R8), DX; MOVQ product_tapStride(R8), R13; LEAQ (R12)(R13*2), R12

// Two rows at a time share each load of weights.
TEXT ·multiplyVector(SB), NOSPLIT, $0-8
	MOVQ         p+0(FP), R8
	MOVQ         product_out(R8), DI
	MOVQ         product_in(R8), SI
	MOVQ         product_base(R8), R10
	MOVQ         product_rows(R8), CX
	MOVQ         product_inStride(R8), R9
	VPBROADCASTW product_floor(R8), Y14

rows:
	MOVQ product_bias(R8), AX
	LOAD(AX, Y0, Y1, Y2, Y3)
	START
	CMPB product_narrow(R8), $0
	JNE  narrow
	SUBQ $2, CX
	JL   tap1
	LOAD(AX, Y4, Y5, Y6, Y7)

tap2:
	TAP

pairs2:
	PAIR2(0); PAIR2(1); PAIR2(2); PAIR2(3)
	ADDQ $16, AX
	ADDQ $512, BX
	SUBQ $8, DX
	JG   pairs2
	DECQ R11
	JNZ  tap2
	FINISH(Y0, Y1, Y2, Y3)
	FINISH(Y4, Y5, Y6, Y7)
	TESTQ CX, CX
	JNZ   rows
	VZEROUPPER
	RET

tap1:
	TAP

pairs1:
	PAIR1(0); PAIR1(1); PAIR1(2); PAIR1(3)
	ADDQ $16, AX
	ADDQ $512, BX
	SUBQ $8, DX
	JG   pairs1
	DECQ R11
	JNZ  tap1
	FINISH(Y0, Y1, Y2, Y3)
	VZEROUPPER
	RET

narrow:
	TAP

narrowPairs:
	FIRST(0); FIRST(1); FIRST(2); FIRST(3)
	ADDQ $16, AX
	ADDQ $512, BX
	SUBQ $8, DX
	JG   narrowPairs
	FINISH(Y0, Y1, Y2, Y3)
	DECQ CX
	JNZ  rows
	VZEROUPPER
	RET

// A missing vector or row is read from zeros, since a branch on it would be mispredicted.
#define WIDEN(from, to) MOVQ (Item_Vectors+from)(SI), AX; CMPQ (Item_Vectors+from+8)(SI), $const_Block; CMOVQLT R8, AX; \
	VPMOVSXBW (AX), Y0; VPMOVSXBW 16(AX), Y1; VPSLLW $const_byteShift, Y0, Y0; VPSLLW $const_byteShift, Y1, Y1; \
	VMOVDQU Y0, to(DI); VMOVDQU Y1, (to+32)(DI)

TEXT ·widenVector(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ items_base+8(FP), SI
	MOVQ items_len+16(FP), CX
	LEAQ ·zeros(SB), R8

item:
	WIDEN(0, 0)
	WIDEN(16, 64)
	ADDQ $128, DI
	ADDQ $Item__size, SI
	DECQ CX
	JNZ  item
	VZEROUPPER
	RET

// ROW leaves the address of an item's n-th row in AX and its hash in DX.
#define ROW(n) MOVL (Item_Rows+4*n)(SI), DX; MOVQ DX, AX; IMULQ R10, AX; ANDQ R9, AX; ADDQ BX, AX

// An embedded file has no alignment, so a row may lie across two cache lines.
#define FETCH(n) ROW(n); PREFETCHT0 (AX); PREFETCHT0 -1(AX)(R10*1)

// WORD_ROW leaves the address of an item's word in AX, or what it held if there are no words.
#define WORD_ROW MOVL Item_Word(SI), DX; IMULQ R10, DX; LEAQ (R11)(DX*2), DX; TESTQ R12, R12; CMOVQNE DX, AX

#define ARGUMENTS(words, count, table, size, items, n, width) MOVQ words, R11; MOVQ count, R12; MOVQ table, BX; MOVQ size, R9; \
	MOVQ items, SI; MOVQ n, CX; MOVQ width, R10; DECQ R9

TEXT ·prefetchVector(SB), NOSPLIT, $0-72
	ARGUMENTS(words_base+0(FP), words_len+8(FP), table_base+24(FP), table_len+32(FP), items_base+40(FP), items_len+48(FP), width+64(FP))

item:
	FETCH(0)
	FETCH(1)
	MOVQ Item_Vectors(SI), AX
	WORD_ROW
	PREFETCHT0 (AX)
	PREFETCHT0 -1(AX)(R10*2)
	ADDQ $Item__size, SI
	DECQ CX
	JG   item
	RET

#define READ(n, a, b) ROW(n); TESTL DX, DX; CMOVQEQ R8, AX; VPMOVSXBW (AX), a; VPMOVSXBW 16(AX), b
#define ADD(n) READ(n, Y2, Y3); VPADDW Y2, Y0, Y0; VPADDW Y3, Y1, Y1

TEXT ·addRowsVector(SB), NOSPLIT, $0-88
	ARGUMENTS(words_base+8(FP), words_len+16(FP), table_base+32(FP), table_len+40(FP), items_base+48(FP), items_len+56(FP), width+72(FP))
	MOVQ out+0(FP), DI
	MOVQ column+80(FP), AX
	ADDQ AX, BX
	LEAQ (R11)(AX*2), R11
	LEAQ ·zeros(SB), R8

item:
	READ(0, Y0, Y1); ADD(1); ADD(2); ADD(3); ADD(4)
	VPSLLW  $const_byteShift, Y0, Y0
	VPSLLW  $const_byteShift, Y1, Y1
	MOVQ    DI, AX
	WORD_ROW
	VPADDSW (AX), Y0, Y0
	VPADDSW 32(AX), Y1, Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	LEAQ    (DI)(R10*2), DI
	ADDQ    $Item__size, SI
	DECQ    CX
	JNZ     item
	VZEROUPPER
	RET

#define SUM(at, sum) VPMOVSXWD at(SI), Y6; VPADDD Y6, sum, sum
#define MEAN(sum) VCVTDQ2PS sum, sum; VMULPS Y6, sum, sum; VCVTPS2DQ sum, sum

TEXT ·poolVector(SB), NOSPLIT, $0-36
	MOVQ    out+0(FP), DI
	MOVQ    x+8(FP), SI
	MOVQ    rows+16(FP), CX
	MOVQ    width+24(FP), R8
	VMOVDQU (SI), Y4
	VMOVDQU 32(SI), Y5
	VPXOR   Y0, Y0, Y0
	VPXOR   Y1, Y1, Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3

row:
	VPMAXSW (SI), Y4, Y4
	VPMAXSW 32(SI), Y5, Y5
	SUM(0, Y0); SUM(16, Y1); SUM(32, Y2); SUM(48, Y3)
	LEAQ    (SI)(R8*2), SI
	DECQ    CX
	JNZ     row

	VBROADCASTSS share+32(FP), Y6
	MEAN(Y0); MEAN(Y1); MEAN(Y2); MEAN(Y3)
	NARROW(Y0, Y1)
	NARROW(Y2, Y3)
	VMOVDQU      Y4, (DI)
	VMOVDQU      Y5, 32(DI)
	VMOVDQU      Y0, (DI)(R8*2)
	VMOVDQU      Y2, 32(DI)(R8*2)
	VZEROUPPER
	RET
