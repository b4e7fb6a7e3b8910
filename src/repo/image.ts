export interface ImageParts {
  name: string;
  tag?: string;
  digest?: string;
}

export function splitImage(image: string): ImageParts {
  const [tagged = '', digest] = image.split('@');
  // A colon before the last slash belongs to the registry's port.
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  return colon < 0 ? { name: tagged, digest } : { name: tagged.slice(0, colon), tag: tagged.slice(colon + 1), digest };
}

export const joinImage = ({ name, tag, digest }: ImageParts) =>
  name + (tag ? `:${tag}` : '') + (digest ? `@${digest}` : '');
