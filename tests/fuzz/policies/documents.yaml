name: documents
classification: internal
outputs:
  a.json:
    jsonSchema: {type: [object, array]}
  a.xml:
    xsd: |
      <xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
        <xs:element name="report"/>
      </xs:schema>
