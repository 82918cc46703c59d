/** Where the channel axis of an image was when it was flattened: (C, H, W) or (H, W, C). */
export const CHANNEL_ORDERS = ['first', 'last'] as const;

export type ChannelOrder = (typeof CHANNEL_ORDERS)[number];

/** For each of `length` values laid out channels last, its place when they are laid out channels first. */
export function toChannelsLast(length: number, channels: number): number[] {
  return Array.from({ length }, (_, at) => (at % channels) * (length / channels) + Math.floor(at / channels));
}
