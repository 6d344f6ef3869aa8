name: sensitive
classification: internal
inputs:
  people:
    fields:
      - {name: name, type: string, neverRelease: true}
outputs:
  a.txt: {original: true}
sensitiveData:
  patterns:
    - {name: employee number, pattern: "EMP-[0-9]{6}"}
