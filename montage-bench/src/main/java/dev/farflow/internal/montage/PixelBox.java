package dev.farflow.internal.montage;

/** A rectangle on the region's pixel grid, whose first pixel is (0, 0). */
record PixelBox(int x, int y, int width, int height) {
    long pixels() {
        return (long) width * height;
    }

    PixelBox intersect(PixelBox other) {
        int left = Math.max(x, other.x);
        int bottom = Math.max(y, other.y);
        int right = Math.min(x + width, other.x + other.width);
        int top = Math.min(y + height, other.y + other.height);
        return new PixelBox(left, bottom, Math.max(0, right - left), Math.max(0, top - bottom));
    }
}
