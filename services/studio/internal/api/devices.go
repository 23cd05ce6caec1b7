package api

import (
	"errors"
	"net/http"

	"github.com/nats-io/nats.go"

	"github.com/tendonhq/tendon/internal/devicecontrol"
	"github.com/tendonhq/tendon/pkg/events"
)

func (c *call) listDevices() ([]events.Device, error) {
	if !c.config.Devices.On() {
		return nil, nil
	}
	all, err := devicecontrol.Remote(c.journal.Conn()).List(c.ctx)
	return all, gatewayDown(err)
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
