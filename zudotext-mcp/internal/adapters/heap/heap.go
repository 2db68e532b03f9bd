// Package heap paces the garbage collector for a process whose memory is mostly note text.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// smallestHeap is the runtime's own, which GOGC scales too.
const smallestHeap = 4 << 20

// Pace keeps garbage to a small part of a large heap, unless the user has set GOGC. By default it grows
// to the size of the live heap, which would double the cost of the search index's text although the
// collector never has to read that. A small heap gets minHeadroom bytes, so that few short calls
// run beside a collection.
func Pace(minHeadroom uint64) {
	if os.Getenv("GOGC") == "" {
		afterNextCollection(minHeadroom)
	}
}

func afterNextCollection(minHeadroom uint64) {
	// An object with a pointer is never batched with others, so it dies in the next cycle.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(samples)
		live, scanned := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		headroom := max(minHeadroom, scanned/3, live/24)
		debug.SetGCPercent(int(min(100*headroom/max(live, 1)+1, 100*minHeadroom/smallestHeap)))
		afterNextCollection(minHeadroom)
	}, struct{}{})
}
