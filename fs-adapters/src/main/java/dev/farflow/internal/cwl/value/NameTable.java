package dev.farflow.internal.cwl.value;

import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * Finds room in one folder for entries whose names may clash. The second {@code a.txt} goes to a numbered subfolder,
 * so that it keeps its name, and its secondary files go with it.
 */
public final class NameTable {
    private final String prefix;
    private final BiPredicate<String, JsonObject> mayUse;

    /** The location of what has each path. A numbered subfolder has an empty one. */
    private final Map<String, String> owners = new HashMap<>();

    private final Map<String, Integer> firstFreeFolders = new HashMap<>();
    private final Map<List<List<String>>, String> known = new HashMap<>();

    /**
     * @param prefix comes before the number in a subfolder's name
     * @param mayUse whether an entry may have a path that no other entry has
     */
    public NameTable(String prefix, BiPredicate<String, JsonObject> mayUse) {
        this.prefix = prefix;
        this.mayUse = mayUse;
    }

    /** The subfolder, with its slash, for an entry and its secondary files. It is empty if their names are free. */
    public String folderFor(List<JsonObject> group) {
        List<List<String>> identity = group.stream()
                .map(entry -> List.of(FileObjects.basename(entry), FileObjects.location(entry)))
                .distinct()
                .toList();
        if (identity.stream().map(pair -> pair.get(0)).distinct().count() < identity.size()) {
            throw new CwlException(FileObjects.basename(group.get(0)) + " has secondary files whose names clash");
        }
        return known.computeIfAbsent(identity, unused -> claim(group));
    }

    private String claim(List<JsonObject> group) {
        String name = FileObjects.basename(group.get(0));
        int number = fits(group, "") ? 1 : firstFreeFolders.getOrDefault(name, 2);
        while (number > 1 && !(owners.getOrDefault(prefix + number, "").isEmpty() && fits(group, folder(number)))) {
            number++;
        }
        if (number > 1) {
            owners.put(prefix + number, "");
            firstFreeFolders.put(name, number + 1);
        }
        String folder = folder(number);
        group.forEach(entry -> owners.put(folder + FileObjects.basename(entry), FileObjects.location(entry)));
        return folder;
    }

    private String folder(int number) {
        return number == 1 ? "" : prefix + number + "/";
    }

    private boolean fits(List<JsonObject> group, String folder) {
        return group.stream().allMatch(entry -> {
            String path = folder + FileObjects.basename(entry);
            String owner = owners.get(path);
            return owner == null ? mayUse.test(path, entry) : owner.equals(FileObjects.location(entry));
        });
    }
}
