package pii

import (
	"crypto/sha256"
	"strings"
)

// wallet reads a Bitcoin, Litecoin, Dogecoin, Tron or Ethereum address.
func (s *scan) wallet(i int) int {
	const shortest, longest, ethereum = 26, 90, 42
	start := s.start(i)
	if !oneOf(rune(s.text[start]), "013bLlMDT") {
		return 0
	}
	address := s.text[start : start+alnumChars.prefix(head(s.text[start:], longest))]
	if len(address) < shortest {
		return 0
	}
	score, because := float32(scoreCertain), ""
	switch {
	case len(address) == ethereum && strings.HasPrefix(address, "0x") && hexChars.all(address[2:]) && !s.cue.is(protects):
		score = scoreCued
	case base58Check(address), bech32(address):
	case s.cue.namesType(typeCrypto) && digitChars.count(address) > 0:
		score, because = scoreCued, s.cue.phrase()
	default:
		return 0
	}
	return s.emitFrom(i, s.byName["crypto"], score, because, start, start+len(address))
}

// base58Check is Bitcoin's Base58Check: 21 bytes, then the first four of their double SHA-256.
func base58Check(address string) bool {
	const alphabet, longest = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz", 35
	if len(address) > longest {
		return false
	}
	var decoded [25]byte
	for _, r := range address {
		carry := strings.IndexRune(alphabet, r)
		for i := len(decoded) - 1; i >= 0 && carry >= 0; i-- {
			carry += 58 * int(decoded[i])
			decoded[i], carry = byte(carry), carry>>8
		}
		if carry != 0 {
			return false
		}
	}
	once := sha256.Sum256(decoded[:21])
	twice := sha256.Sum256(once[:])
	return [4]byte(twice[:4]) == [4]byte(decoded[21:])
}

// bech32 is the checksum of BIP 173, or of BIP 350.
func bech32(address string) bool {
	const alphabet, bech32m = "qpzry9x8gf2tvdw0s3jn54khce6mua7l", 0x2bc830a3
	chain, data, _ := strings.Cut(address, "1")
	if chain != "bc" && chain != "ltc" {
		return false
	}
	sum := 1
	add := func(n int) {
		top := sum >> 25
		sum = sum&0x1ffffff<<5 ^ n
		for bit, generator := range [...]int{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			sum ^= generator * (top >> bit & 1)
		}
	}
	for _, r := range chain {
		add(int(r >> 5))
	}
	add(0)
	for _, r := range chain {
		add(int(r & 31))
	}
	for _, r := range data {
		add(strings.IndexRune(alphabet, r) & 31)
	}
	return sum == 1 || sum == bech32m
}
