// Package stats takes samples, and their median.
package stats

import (
	"slices"
	"time"
)

// Median returns the middle sample. There must be one.
func Median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// Sample times f n times, after a tenth as many runs to warm up.
func Sample(n int, f func() error) ([]time.Duration, error) {
	var samples []time.Duration
	for i := -max(n/10, 1); i < n; i++ {
		began := time.Now()
		if err := f(); err != nil {
			return nil, err
		}
		if i >= 0 {
			samples = append(samples, time.Since(began))
		}
	}
	return samples, nil
}

// P50 is the median of a [Sample].
func P50(n int, f func() error) (time.Duration, error) {
	samples, err := Sample(n, f)
	if err != nil {
		return 0, err
	}
	return Median(samples), nil
}
