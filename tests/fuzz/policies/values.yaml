name: values
classification: internal
inputs:
  cells:
    fields:
      - {name: string, type: string}
      - {name: number, type: number}
      - {name: integer, type: integer}
      - {name: boolean, type: boolean}
      - {name: date, type: date}
      - {name: time, type: time}
      - {name: datetime, type: datetime}
      - {name: year, type: year}
      - {name: yearmonth, type: yearmonth}
      - {name: duration, type: duration}
      - {name: geopoint, type: geopoint}
      - {name: geojson, type: geojson}
      - {name: object, type: object}
      - {name: array, type: array}
      - {name: email, type: string, format: email}
      - {name: uri, type: string, format: uri}
      - {name: uuid, type: string, format: uuid}
      - {name: binary, type: string, format: binary}
      - {name: money, type: number, scale: 2, format: credit-negative}
      - {name: grouped, type: number, scale: 12, decimalChar: ",", groupChar: "."}
      - {name: stamp, type: datetime, format: "%d/%m/%Y %H:%M:%S%z"}
      - {name: named, type: date, format: "%d %b %y"}
      - {name: pair, type: geopoint, format: array}
outputs:
  out.txt: {original: true}
