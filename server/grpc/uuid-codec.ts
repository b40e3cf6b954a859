const FIELD_1_STRING = 0x0a;
const UUID_CHARS = 36;
const WORD_BYTES = 4;

/** A message whose field 1 is a `repeated string`, from lines that each hold a UUID. */
export function encodeUuids(lines: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe((lines.length / (UUID_CHARS + 1)) * (UUID_CHARS + 2));
  const source = new DataView(lines.buffer, lines.byteOffset, lines.length);
  const target = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let from = 0, to = 0; from < lines.length; from += UUID_CHARS + 1, to += UUID_CHARS) {
    bytes[to++] = FIELD_1_STRING;
    bytes[to++] = UUID_CHARS;
    // A call of copy() costs more than moving these few words.
    for (let at = 0; at < UUID_CHARS; at += WORD_BYTES) target.setInt32(to + at, source.getInt32(from + at));
  }
  return bytes;
}
