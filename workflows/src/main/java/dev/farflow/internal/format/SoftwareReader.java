package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Uris;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a task's {@code container}, {@code conda} and {@code modules}, once their variables are filled in. */
final class SoftwareReader {
    /** An image, with its path as an input if it is a file or a folder. */
    record Container(Software.Image image, Optional<PathTemplate> path) {}

    private static final Pattern IMAGE_FILE = Pattern.compile("(?s)(/|\\.\\.?/|~/).*|.*(/|\\.(sif|simg|img|sqsh))");
    private static final Pattern REFERENCE =
            Pattern.compile("(?:(docker|library|oras|shub|https?)://)?\\w[\\w.:/@+~%=?&-]*");
    private static final Pattern CONDA_FILE = Pattern.compile("(?is)(?!.*::).*\\.(ya?ml|txt|lock)");
    /** It must not pass for an option. */
    private static final Pattern PACKAGE = Pattern.compile("\\w[^\\n]*");

    private static final Pattern NAME = Pattern.compile("[\\w/][\\w./@+:=~-]*");
    private static final int MAX_FILE_BYTES = 1_000_000;

    private final Home home;

    SoftwareReader(Home home) {
        this.home = home;
    }

    Container container(Scalar value) {
        String text = value.text().strip();
        if (!text.isEmpty() && !Uris.isUri(text)) {
            boolean isFolder = text.endsWith("/")
                    || (!text.contains("*")
                            && home.isDirectory(template(value, text).path(Map.of())));
            if (isFolder || IMAGE_FILE.matcher(text).matches()) {
                PathTemplate path = template(value, isFolder && !text.endsWith("/") ? text + "/" : text);
                if (path.hasStar()) {
                    throw value.error("container must name one image, not a pattern");
                }
                return new Container(
                        new Software.Image(
                                path.path(Map.of()), isFolder ? Software.Image.Form.FOLDER : Software.Image.Form.FILE),
                        Optional.of(path));
            }
        }
        Matcher reference = REFERENCE.matcher(text);
        if (!reference.matches() || (reference.group(1) == null && text.contains("://"))) {
            throw value.mismatch(
                    "an image such as debian:12 or docker://quay.io/lab/tool:1.0, a .sif file, or a folder");
        }
        String name = reference.group(1) == null ? "docker://" + text : text;
        return new Container(
                new Software.Image(
                        name,
                        name.startsWith("docker:") ? Software.Image.Form.DOCKER : Software.Image.Form.APPTAINER_URI),
                Optional.empty());
    }

    private PathTemplate template(Scalar place, String path) {
        return PathTemplate.parse(place.withText(path.replace("$", "$$"))).asInput(Map.of(), home);
    }

    Software.Conda conda(Value whole, List<Scalar> items) {
        if (items.size() == 1 && CONDA_FILE.matcher(items.get(0).text().strip()).matches()) {
            Scalar file = items.get(0);
            String path = template(file, file.text().strip()).path(Map.of());
            return home.condaFile(path, found -> condaFile(found, path, file));
        } else if (items.isEmpty()) {
            throw whole.error("conda lists no package; leave it out to run without an environment");
        }
        Set<String> packages = new TreeSet<>();
        for (Scalar item : items) {
            String text = item.text().strip();
            if (!PACKAGE.matcher(text).matches() || CONDA_FILE.matcher(text).matches()) {
                throw item.mismatch(
                        "one environment file, or a list of packages such as [python=3.12, bioconda::samtools]");
            } else if (!(whole instanceof Sequence) && text.matches(".*[,\\s]\\s*[A-Za-z].*")) {
                throw item.error("conda looks like a list of packages; put it in [brackets], with commas between them");
            }
            packages.add(text);
        }
        return new Software.Conda(Software.Conda.Form.PACKAGES, String.join("\n", packages), "");
    }

    /** How the file was saved makes no other environment. */
    private static Software.Conda condaFile(Path file, String path, Value place) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw place.error("the conda environment file " + path + " is larger than the limit of 1 MB");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return new Software.Conda(
                    path.matches("(?is).*\\.ya?ml") ? Software.Conda.Form.YAML_FILE : Software.Conda.Form.TEXT_FILE,
                    String.join(
                                    "\n",
                                    text.replace("\uFEFF", "")
                                            .strip()
                                            .lines()
                                            .map(String::stripTrailing)
                                            .toList()) + "\n",
                    path);
        } catch (CharacterCodingException e) {
            throw place.error("the conda environment file " + path + " is not UTF-8 text; save it as that");
        } catch (IOException e) {
            throw place.error("the conda environment file cannot be read on this machine: " + Trees.describe(e));
        }
    }

    static Software.Conda namedConda(Mapping conda) {
        Value name = conda.allowOnly(List.of("name")).require("name", "my-environment");
        if (!NAME.matcher(name.text()).matches()) {
            throw name.mismatch("the name or the absolute path of a conda environment");
        }
        return new Software.Conda(Software.Conda.Form.NAME, name.text(), "");
    }

    /** As for {@code module load}, spaces may separate them. */
    static List<String> modules(List<Scalar> items) {
        List<String> modules = new ArrayList<>();
        for (Scalar item : items) {
            for (String name : Splitter.onPattern("[\\s,]").omitEmptyStrings().split(item.text())) {
                if (!NAME.matcher(name).matches()) {
                    throw item.mismatch("a list of modules such as [gcc/12, openmpi]");
                }
                modules.add(name);
            }
        }
        return List.copyOf(modules);
    }
}
