package dev.farflow.internal.montage;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of the user's FITS files, which is only ever read. */
record ImageFile(Path path) implements Exposure {
    // Hidden files are left out, because macOS puts a ._ file beside each one that it copies.
    private static final Pattern FITS_NAME = Pattern.compile("(?is)[^.].*\\.(fits|fit|fts)");

    /** In order of name, on which the mosaic's exact bytes depend. */
    static List<ImageFile> allIn(Path folder) throws IOException {
        Location place = new Location(folder.toString(), 0);
        if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
            throw new BadInputException(place, "not a readable folder; name the folder that holds the FITS images");
        }
        List<ImageFile> images;
        try (Stream<Path> entries = Files.list(folder)) {
            images = entries.filter(entry -> !Files.isDirectory(entry))
                    .sorted()
                    .map(ImageFile::new)
                    .filter(image -> FITS_NAME.matcher(image.name()).matches())
                    .toList();
        }
        if (images.isEmpty()) {
            throw new BadInputException(
                    place, "holds no .fits, .fit or .fts file; unpack any that are compressed or in subfolders");
        }
        for (ImageFile image : images) {
            if (!Files.isRegularFile(image.path) || !Files.isReadable(image.path)) {
                throw new BadInputException(new Location(image.path.toString(), 0), "not a readable file");
            }
        }
        return images;
    }

    @Override
    public String name() {
        return path.getFileName().toString();
    }

    @Override
    public void writeStandIn(Path file) throws IOException {
        Files.createSymbolicLink(file, path.toAbsolutePath());
    }

    @Override
    public void write(Path file) throws IOException {
        // From a stream, so that the copy of a read-only original can be edited.
        try (InputStream original = Files.newInputStream(path)) {
            Files.copy(original, file);
        }
    }
}
