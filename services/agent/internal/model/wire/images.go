package wire

import (
	"context"
	"slices"
	"weak"

	"github.com/tendonhq/tendon/services/agent/internal/model"
)

const (
	maxSuspects = 4   // images that are left out one by one, before all are
	maxRefused  = 256 // that a client remembers
)

// A fate is what becomes of an image in a request.
type fate = byte

const (
	sent fate = iota
	unseen
	tooLarge
	refused
)

var whyLeftOut = [...]string{unseen: "this model cannot view it", tooLarge: "it is too large for the server", refused: "the server refused the request with it"}

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// How servers say that a model takes no images at all, and that it takes fewer.
var (
	noVision = []string{
		"image input", "not support image", "not support multimodal", "not a multimodal",
		"only supported by certain models", "unknown variant `image_url`",
	}
	tooMany = []string{"too many images", "image(s) may be", "many-image", "number of images", "one image", "single image"}
)

// An imageID is an image's place in one history, so what is learnt of it holds for no other.
type imageID = weak.Pointer[model.Image]

// An imageFilter says which images a request leaves out.
type imageFilter struct {
	all      bool
	over     int       // if not zero, those of more bytes than this
	refused  []imageID // those that the server refuses, or may
	suspects int       // how many of them were added one by one
	culprit  bool      // if the request now gets through, the last of them was to blame
}

func (f *imageFilter) fate(image *model.Image) fate {
	switch {
	case f.all || !slices.Contains(imageTypes, image.MediaType):
		return unseen
	case f.over > 0 && len(image.Data) > f.over:
		return tooLarge
	case f.refused != nil && slices.Contains(f.refused, weak.Make(image)):
		return refused
	}
	return sent
}

// passed returns the images that are still sent, oldest first.
func (f *imageFilter) passed(history []*model.Message) (images []*model.Image) {
	for _, m := range history {
		for i := range m.Images {
			if image := &m.Images[i]; f.fate(image) == sent {
				images = append(images, image)
			}
		}
	}
	return images
}

// lighten leaves out the largest image that is still sent, and those near its size.
func (f *imageFilter) lighten(history []*model.Message) bool {
	largest := 0
	for _, image := range f.passed(history) {
		largest = max(largest, len(image.Data))
	}
	f.over = largest / 2
	return f.over > 0
}

// narrow leaves out more images after a fault that speaks of them, if any are left.
// Servers do not say which they mean, and the latest is the likeliest.
func (f *imageFilter) narrow(fault *Fault, history []*model.Message) bool {
	images := f.passed(history)
	switch n := len(images); {
	case n == 0:
		return false
	case fault.mentions(tooMany...):
		images = images[:(n+1)/2]
	case fault.mentions(noVision...):
		f.all, images = true, nil
	case f.suspects < maxSuspects:
		images, f.culprit = images[n-1:], fault.kind == rejected
		f.suspects++
	}
	for _, image := range images {
		f.refused = append(f.refused, weak.Make(image))
	}
	return true
}

// A Prober is a Dialect that can ask whether its model takes images.
type Prober interface {
	// Blind is true only if the server says that the model takes none.
	Blind(context.Context) bool
}

// knownFilter leaves out the images that the server is known not to take.
func (c *Client) knownFilter(ctx context.Context, history []*model.Message) imageFilter {
	hasImages := func(m *model.Message) bool { return len(m.Images) > 0 }
	if p, ok := c.dialect.(Prober); ok && c.guessVision && !c.blind.Load() && slices.ContainsFunc(history, hasImages) {
		ctx, cancel := context.WithTimeout(ctx, c.idle)
		defer cancel()
		if p.Blind(ctx) {
			c.blind.Store(true)
		}
	}
	known, _ := c.refused.Load().([]imageID)
	return imageFilter{all: c.blind.Load(), refused: slices.Clip(known)}
}

// learn keeps what a request that got through has shown. Of two at once, one may be lost, and is learnt again.
func (c *Client) learn(f *imageFilter) {
	if f.culprit {
		known, _ := c.refused.Load().([]imageID)
		c.refused.Store(slices.Concat(f.refused[len(f.refused)-1:], known[:min(len(known), maxRefused-1)]))
	}
}
