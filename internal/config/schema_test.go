package config_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/tendonhq/tendon/internal/config"
)

var update = flag.Bool("update", false, "rewrite docs/tendon.schema.json")

func readDoc(t *testing.T, name string) []byte {
	data, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile("../../docs/tendon.schema.json", config.Schema(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(readDoc(t, "tendon.schema.json"), config.Schema()) {
		t.Error("docs/tendon.schema.json is stale; run: go test ./internal/config -update")
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(config.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(value)
	}
	if validate([]byte("rules: [{action: block}]")) == nil || validate([]byte("rule: []")) == nil {
		t.Error("the schema accepts mistakes")
	}
}
