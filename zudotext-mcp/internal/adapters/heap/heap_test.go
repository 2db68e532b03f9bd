package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func awaitPercent(t *testing.T, least, most uint64) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 5000 {
		runtime.GC()
		time.Sleep(time.Millisecond)
		if metrics.Read(sample); sample[0].Value.Uint64() >= least && sample[0].Value.Uint64() <= most {
			return
		}
	}
	t.Fatalf("GOGC is %d, want %d to %d", sample[0].Value.Uint64(), least, most)
}

func TestHeadroomShrinksWhileTextIsHeld(t *testing.T) {
	t.Setenv("GOGC", "")
	const minHeadroom = 16 << 20
	Pace(minHeadroom)
	text := make([]byte, 10*minHeadroom)
	awaitPercent(t, 9, 11)
	runtime.KeepAlive(text)
	awaitPercent(t, 400, 400)
}
