package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tendonhq/tendon/bench/internal/reads"
	"github.com/tendonhq/tendon/bench/internal/stats"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

func init() { sections["foreach"] = foreach }

const foreachSettings = `durability: process
workflows:
  serial: {steps: [{foreach: input.files, steps: &read [{tool: read_file, args: {path: "{{ item }}"}}]}]}
  wide: {steps: [{foreach: input.files, concurrency: 16, steps: *read}]}
  one: {steps: [{tool: read_file, args: {path: "{{ input.file }}"}}]}
  nested: {steps: [{foreach: input.files, concurrency: 16, steps: [{workflow: one, input: {file: "{{ item }}"}}]}]}
`

// foreach compares a workflow over 100 items with one over 1,000. Each item reads 1 kB.
func foreach(ctx context.Context) error {
	r, err := newRig(ctx, "", foreachSettings)
	if err != nil {
		return err
	}
	defer r.close(ctx)
	if err := reads.WriteFiles(r.root); err != nil {
		return err
	}
	for _, shape := range [][2]string{{"serial", "one at a time"}, {"wide", "16 at once"}, {"nested", "a workflow each"}} {
		took := map[int][]time.Duration{}
		// In turns, so that a busy moment falls on both.
		for _, items := range slices.Repeat([]int{100, 100, 100, 1000}, 3) {
			began := time.Now()
			if err := r.readEach(ctx, shape[0], items); err != nil {
				return err
			}
			took[items] = append(took[items], time.Since(began))
		}
		short, long := stats.Median(took[100]), stats.Median(took[1000])
		report("100 and 1,000 items, "+shape[1], "%s, %s, %s", ms(short), ms(long), times(long, short))
	}
	return nil
}

func (r *rig) readEach(ctx context.Context, workflow string, items int) error {
	files := make([]string, items)
	for i := range files {
		files[i] = reads.File(i)
	}
	input, err := events.JSON(map[string]any{"files": files})
	if err != nil {
		return err
	}
	output, _, err := r.do(ctx, client.Request{Workflow: workflow, Input: input})
	if err != nil {
		return err
	}
	var texts []string
	if err := json.Unmarshal([]byte(output), &texts); err != nil {
		return err
	}
	if len(texts) != items || slices.ContainsFunc(texts, func(text string) bool { return strings.Count(text, "lazy dog") != 16 }) {
		return fmt.Errorf("%d items gave %d outputs: %.200s", items, len(texts), output)
	}
	return nil
}
