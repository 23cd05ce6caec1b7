agents:
  default: {instructions: Keep the orchard's books., agents: [scribe]}
  scribe: {description: Writes things down., tools: [write_file]}

devices: {broker: embedded, listen: "${BROKER}", password: only-for-trying}

rules:
  - {action: ask, access: write, path: "letters/**", reason: Letters are read before they go.}
  - {action: ask, access: read, path: "*.ledger"}

workflows:
  order:
    input:
      type: object
      required: [fruit]
      properties: {fruit: {type: string}, note: {type: string, default: rush}, farm: {anyOf: [{type: string}, {type: "null"}]}}
    steps:
      - {id: look, tool: list_files}
      - id: amount
        ask: How much {{ input.fruit }}?
        schema:
          type: object
          required: [crates, size]
          properties:
            crates: {type: integer}
            size: {type: string, oneOf: [{const: s, title: Small}, {const: l, title: Large}]}
            sorts: {type: array, items: {anyOf: [{const: r, title: Ripe}, {const: g, title: Green}]}}
            wrap: {enum: [paper, straw], default: straw}
      - {id: save, tool: write_file, args: {path: order.txt, content: "{{ input.farm }} {{ input.fruit }}{{ input.note }} {{ steps.amount.answer }}"}}
