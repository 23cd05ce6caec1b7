package api

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tendonhq/tendon/internal/devicecontrol"
	"github.com/tendonhq/tendon/pkg/events"
)

type device struct {
	events.Device
	Online  *bool     `json:"online,omitempty" jsonschema:"Absent if the device has not said."`
	Updated time.Time `json:"updated,omitzero" jsonschema:"Absent if the age of a value is unknown."`
	Problem string    `json:"problem,omitempty"`
}

func (c *call) listDevices() ([]device, error) {
	if !c.config.Devices.On() {
		return nil, nil
	}
	all, err := devicecontrol.Remote(c.journal.Conn()).List(c.ctx)
	return each(all, func(d events.Device) device {
		shown := device{Device: d, Problem: strings.Join(d.Problems, "; ")}
		if d.Status != "" {
			shown.Online = new(d.Status == string(events.DeviceOnline))
		}
		if len(d.Retained) == 0 {
			shown.Updated = d.Heard
		}
		return shown
	}), gatewayDown(err)
}

func (c *call) stopDevices() ([]devicecontrol.Stopped, error) {
	boards, err := devicecontrol.Remote(c.journal.Conn()).Stop(c.ctx)
	return boards, gatewayDown(err)
}

func gatewayDown(err error) error {
	if errors.Is(err, nats.ErrNoResponders) {
		return refuse(http.StatusServiceUnavailable, "no device gateway is running; `tendon devices` and `tendon devices stop` work without one")
	}
	return err
}
