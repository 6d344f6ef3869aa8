// Checks a gateway's checkpoints and proofs with the Go project's transparency log code.
// It reads one JSON object from stdin, and exits with 1 at the first thing that does not hold.
package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type evidence struct {
	Verifiers   []string
	Leaves      []string
	Checkpoints []string
	Inclusions  []string
	Extensions  []struct {
		Earlier, Checkpoint string
		Proof               tlog.TreeProof
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func open(text string, keys note.Verifiers) tlog.Tree {
	lines := strings.Split(must(note.Open([]byte(text), keys)).Text, "\n")
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func checkInclusion(text string, keys note.Verifiers) {
	head, checkpoint, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	if lines[0] != "c2sp.org/tlog-proof@v1" {
		log.Fatal("not a tlog-proof")
	}
	leaf := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra ")))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	var proof tlog.RecordProof
	for _, line := range lines[3:] {
		proof = append(proof, must(tlog.ParseHash(line)))
	}
	tree := open(checkpoint, keys)
	check(tlog.CheckRecord(proof, tree.N, tree.Hash, index, tlog.RecordHash(leaf)))
}

func main() {
	var given evidence
	check(json.NewDecoder(os.Stdin).Decode(&given))
	var verifiers []note.Verifier
	for _, key := range given.Verifiers {
		verifiers = append(verifiers, must(note.NewVerifier(key)))
	}
	keys := note.VerifierList(verifiers...)

	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return
	})
	for index, leaf := range given.Leaves {
		stored = append(stored, must(tlog.StoredHashes(int64(index), []byte(leaf), reader))...)
	}
	for _, text := range given.Checkpoints {
		tree := open(text, keys)
		if root := must(tlog.TreeHash(tree.N, reader)); !bytes.Equal(root[:], tree.Hash[:]) {
			log.Fatalf("the leaves do not give the root at size %d", tree.N)
		}
	}
	for _, text := range given.Inclusions {
		checkInclusion(text, keys)
	}
	for _, each := range given.Extensions {
		before, after := open(each.Earlier, keys), open(each.Checkpoint, keys)
		check(tlog.CheckTree(each.Proof, after.N, after.Hash, before.N, before.Hash))
	}
}
