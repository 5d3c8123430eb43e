version: 0
inputs:
  - &all {metric: TIME (sec), scope: execution, formula: $$, combine: sum}
  - &own {metric: TIME (sec), scope: function, formula: $$, combine: sum}
  - &most {metric: TIME (sec), scope: execution, formula: $$, combine: max}
roots:
  - name: TIME (sec)
    variants:
      Sum:
        render: [number, percent]
        formula:
          inclusive: {standard: *all}
          exclusive: {standard: *own}
    children:
      - name: Imbalance
        visible by default: false
        variants:
          "":
            render: number
            formula:
              inclusive: {"/": [{"*": [2, *most]}, *all]}
