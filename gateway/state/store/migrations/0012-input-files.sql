-- An input may be several files, each with a row here. They all name the same staged table, and the
-- first has the notices and the fields.
CREATE TABLE task_files (
    task TEXT NOT NULL REFERENCES tasks,
    name TEXT NOT NULL,
    file_number BIGINT NOT NULL DEFAULT 1,
    input TEXT NOT NULL REFERENCES inputs,
    rows_blob TEXT NOT NULL,
    csv_blob TEXT NOT NULL,
    notices_json TEXT NOT NULL,
    settings_json TEXT, -- a reader's
    layout_json TEXT,   -- these two were found in the file, under `inputs: any`
    fields_json TEXT,
    PRIMARY KEY (task, name, file_number)
);
INSERT INTO task_files (task, name, input, rows_blob, csv_blob, notices_json)
    SELECT task, name, input, rows_blob, csv_blob, notices_json FROM task_inputs;
DROP TABLE task_inputs;
ALTER TABLE task_files RENAME TO task_inputs;
CREATE INDEX task_inputs_by_input ON task_inputs (input);
CREATE INDEX task_inputs_by_rows ON task_inputs (rows_blob);
CREATE INDEX task_inputs_by_csv ON task_inputs (csv_blob);

-- How an upload is read when an order does not say, and the reader who said so.
ALTER TABLE inputs ADD COLUMN settings_json TEXT;
ALTER TABLE inputs ADD COLUMN settings_by TEXT;
