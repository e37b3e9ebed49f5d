#include "textflag.h"

#define LOAD(p, a, b, c, d) VMOVUPS (p), a; VMOVUPS 32(p), b; VMOVUPS 64(p), c; VMOVUPS 96(p), d
#define STORE(p, a, b, c, d) VMOVUPS a, (p); VMOVUPS b, 32(p); VMOVUPS c, 64(p); VMOVUPS d, 96(p)
#define FMA(x, a, b, c, d) VFMADD231PS Y8, x, a; VFMADD231PS Y9, x, b; VFMADD231PS Y10, x, c; VFMADD231PS Y11, x, d

// Two rows at a time keep eight sums in flight, which hides the multiplier's latency. An odd last row is paired
// with itself.
TEXT ·mulAddBlock(SB), NOSPLIT, $0-64
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ rows+24(FP), CX
	MOVQ width+40(FP), R8
	MOVQ rowStride+48(FP), R9
	MOVQ depthStride+56(FP), R10
	SHLQ $2, R8
	SHLQ $2, R9
	SHLQ $2, R10

pair:
	LEAQ (DI)(R8*1), R11
	CMPQ CX, $1
	JNE  start
	MOVQ DI, R11
	XORQ R9, R9

start:
	LOAD(DI, Y0, Y1, Y2, Y3)
	LOAD(R11, Y4, Y5, Y6, Y7)
	MOVQ SI, AX
	MOVQ w+16(FP), BX
	MOVQ depth+32(FP), DX

inner:
	LOAD(BX, Y8, Y9, Y10, Y11)
	VBROADCASTSS (AX), Y12
	VBROADCASTSS (AX)(R9*1), Y13
	FMA(Y12, Y0, Y1, Y2, Y3)
	FMA(Y13, Y4, Y5, Y6, Y7)
	ADDQ R10, AX
	ADDQ R8, BX
	DECQ DX
	JNZ  inner

	STORE(DI, Y0, Y1, Y2, Y3)
	STORE(R11, Y4, Y5, Y6, Y7)
	LEAQ (DI)(R8*2), DI
	LEAQ (SI)(R9*2), SI
	SUBQ $2, CX
	JG   pair
	VZEROUPPER
	RET

TEXT ·addBytes(SB), NOSPLIT, $0-44
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ bytes_base+24(FP), SI
	VBROADCASTSS scale+40(FP), Y1

loop:
	VPMOVSXBD   (SI), Y0
	VPMOVSXBD   8(SI), Y2
	VCVTDQ2PS   Y0, Y0
	VCVTDQ2PS   Y2, Y2
	VFMADD213PS (DI), Y1, Y0
	VFMADD213PS 32(DI), Y1, Y2
	VMOVUPS     Y0, (DI)
	VMOVUPS     Y2, 32(DI)
	ADDQ        $16, SI
	ADDQ        $64, DI
	SUBQ        $16, CX
	JG          loop
	VZEROUPPER
	RET

TEXT ·addReLUVector(SB), NOSPLIT, $0-72
	MOVQ   out_base+0(FP), DI
	MOVQ   out_len+8(FP), CX
	MOVQ   base_base+24(FP), SI
	MOVQ   x_base+48(FP), BX
	VXORPS Y1, Y1, Y1
	XORQ   AX, AX

loop:
	VMAXPS  (BX)(AX*4), Y1, Y0
	VADDPS  (SI)(AX*4), Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JL      loop
	VZEROUPPER
	RET

TEXT ·poolBlock(SB), NOSPLIT, $0-40
	MOVQ peak+0(FP), DI
	MOVQ sum+8(FP), BX
	MOVQ x+16(FP), SI
	MOVQ rows+24(FP), CX
	MOVQ width+32(FP), R8
	LOAD(DI, Y0, Y1, Y2, Y3)
	LOAD(BX, Y4, Y5, Y6, Y7)

loop:
	LOAD(SI, Y8, Y9, Y10, Y11)
	VMAXPS Y8, Y0, Y0
	VMAXPS Y9, Y1, Y1
	VMAXPS Y10, Y2, Y2
	VMAXPS Y11, Y3, Y3
	VADDPS Y8, Y4, Y4
	VADDPS Y9, Y5, Y5
	VADDPS Y10, Y6, Y6
	VADDPS Y11, Y7, Y7
	LEAQ   (SI)(R8*4), SI
	DECQ   CX
	JNZ    loop

	STORE(DI, Y0, Y1, Y2, Y3)
	STORE(BX, Y4, Y5, Y6, Y7)
	VZEROUPPER
	RET
