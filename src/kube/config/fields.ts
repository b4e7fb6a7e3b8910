import { dirname, resolve } from 'node:path';
import { messageOf } from '../errors.ts';
import { readText } from './yaml-file.ts';

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Typed reading of one mapping in a file. Null and empty mean unset. Errors name the place, never the value. */
export class Fields {
  constructor(
    private readonly values: unknown,
    readonly file: string,
    private readonly label: string,
    private readonly flaw?: string,
  ) {}

  fault(problem: string): Error {
    return new Error(`${this.label} in ${this.file} ${problem}.`);
  }

  raw(key: string): unknown {
    return this.mapping()[key] ?? undefined;
  }

  keys(): string[] {
    return Object.keys(this.mapping());
  }

  text(key: string): string | undefined {
    return this.asText(key, this.raw(key)) || undefined;
  }

  texts(key: string): string[] {
    return this.list(key).map((item) => this.asText(key, item));
  }

  /** kubectl reads YAML 1.1, where yes and on are true as well. */
  flag(key: string): boolean {
    const value = this.raw(key) ?? false;
    if (typeof value === 'boolean') return value;
    if (/^(y|yes|on)$/i.test(this.asText(key, value))) return true;
    if (/^(n|no|off)$/i.test(this.asText(key, value))) return false;
    throw this.fault(`needs true or false for ${key}`);
  }

  path(key: string): string | undefined {
    const path = this.text(key);
    return path && resolve(dirname(this.file), path);
  }

  /** PEM text, given either as a file under `key` or in base64 under `key-data`. */
  async pem(key: string): Promise<{ text: string; file?: string } | undefined> {
    const file = this.path(key);
    const data = this.text(`${key}-data`);
    if (file && data) throw this.fault(`has both ${key} and ${key}-data; keep one`);
    if (!file && !data) return undefined;
    const text = file
      ? await readText(file).catch((error) => {
          throw this.fault(`names a ${key} that can't be read (${messageOf(error)})`);
        })
      : Buffer.from(data ?? '', 'base64').toString();
    if (!text.includes('-----BEGIN ')) {
      throw this.fault(file ? `names a ${key} that is not PEM (${file})` : `has ${key}-data that is not PEM in base64`);
    }
    return { text, file };
  }

  child(key: string): Fields | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : this.nested(key, value);
  }

  children(key: string): Fields[] {
    return this.list(key).map((item) => this.nested(key, item));
  }

  private nested(key: string, value: unknown): Fields {
    return new Fields(value, this.file, `${key} of ${this.label}`);
  }

  private mapping(): Record<string, unknown> {
    if (this.flaw) throw this.fault(this.flaw);
    const values = this.values ?? {};
    if (!isMapping(values)) throw this.fault('is not a mapping');
    return values;
  }

  private list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    if (!Array.isArray(value)) throw this.fault(`needs a list for ${key}`);
    return value;
  }

  private asText(key: string, value: unknown): string {
    if (value == null) return '';
    if (typeof value !== 'string') throw this.fault(`needs text for ${key}; put the value in quotes`);
    return value;
  }
}
