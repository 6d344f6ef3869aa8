-- Terms gain their two lists of readers, empty: whoever was listed before may use, and not read.
UPDATE inputs SET terms_json = '{"reader_groups":[],"readers":[],' || SUBSTR(terms_json, 2);
UPDATE tenants
    SET input_defaults_json = '{"reader_groups":[],"readers":[],' || SUBSTR(input_defaults_json, 2)
    WHERE input_defaults_json <> '{}';
