package wire

import (
	"context"
	"slices"

	"github.com/tendonhq/tendon/services/agent/internal/model"
)

// omissions are the parts of a history that a request leaves out. A history is
// never changed, so a part that the server will not take would otherwise end
// every later run of its thread.
type omissions struct {
	images, native  bool
	userAfterResult bool
	over            int // if not zero, images of more bytes than this
}

// of returns those that change the message, so that no other is encoded again.
func (o omissions) of(m *model.Message) omissions {
	if !hasImages(m) {
		o.images, o.over = false, 0
	}
	o.native, o.userAfterResult = o.native && m.Native != nil, false
	return o
}

func (o omissions) tooLarge(image model.Image) bool { return o.over > 0 && len(image.Data) > o.over }

// lighten leaves out the largest image that is still sent, and those near its size.
func (o *omissions) lighten(history []*model.Message) bool {
	largest := 0
	for _, m := range history {
		for _, image := range m.Images {
			if !o.images && !o.tooLarge(image) {
				largest = max(largest, len(image.Data))
			}
		}
	}
	o.over = largest / 2
	return o.over > 0
}

// omitMore leaves out what the server objected to, and reports whether that
// makes for a different request.
func (c *Client) omitMore(omit *omissions, f *Fault, history []*model.Message) bool {
	if f.status == 0 || f.kind == overflow || f.kind == filtered || f.kind == limited || f.kind == unpaid {
		return false
	}
	if f.kind == heavy {
		return omit.lighten(history)
	}
	if !omit.userAfterResult && f.mentions(wantsAlternation...) {
		omit.userAfterResult = true
		c.alternates.Store(true)
		return true
	}
	if !omit.images && f.mentions("image", "multimodal", "multi-modal", "vision") &&
		slices.ContainsFunc(history, hasImages) {
		omit.images = true
		if c.guessVision && f.mentions(noVision...) {
			c.blind.Store(true)
		}
		return true
	}
	if !omit.native && f.kind == rejected && f.mentions("signature", "thinking", "reasoning") &&
		slices.ContainsFunc(history, func(m *model.Message) bool { return openNative(m.Native, c.name) != "" }) {
		omit.native = true
		return true
	}
	return false
}

// A Prober is a Dialect that can ask whether its model takes images.
type Prober interface {
	// Blind is true only if the server says that the model takes none.
	Blind(context.Context) bool
}

func (c *Client) isBlind(ctx context.Context, history []*model.Message) bool {
	if p, ok := c.dialect.(Prober); ok && c.guessVision && !c.blind.Load() && slices.ContainsFunc(history, hasImages) {
		ctx, cancel := context.WithTimeout(ctx, c.idle)
		defer cancel()
		if p.Blind(ctx) {
			c.blind.Store(true)
		}
	}
	return c.blind.Load()
}

func hasImages(m *model.Message) bool { return len(m.Images) > 0 }

// noVision is how servers say that a model takes no images at all, as opposed
// to this one.
var noVision = []string{
	"image input", "not support image", "not support multimodal", "not a multimodal",
	"only supported by certain models", "unknown variant `image_url`",
}
