package dev.farflow.internal.cwl.graph;

import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.value.FileObjects;
import java.util.regex.Pattern;

/**
 * Names one run of a process.
 *
 * @param id such as {@code qc[a.fq]/trim}, for the step {@code trim} of a scattered subworkflow
 * @param kind the same without the labels in brackets
 * @param folder where its ports lie, with a closing slash
 * @param label those of the scattered items that it is for
 */
record TaskName(String id, String kind, String folder, String label) {
    static final TaskName TOP = new TaskName("", "", Job.FOLDER, "");

    private static final int LONGEST_NAME = 80;
    private static final Pattern UNFIT_FOR_AN_ID = Pattern.compile("[\\p{Cc}\\[\\]]");
    private static final Pattern UNFIT_FOR_A_STEP = Pattern.compile("[^\\w-]");
    private static final Pattern UNFIT_FOR_A_LABEL = Pattern.compile("^\\.|[^\\w.,~-]");

    TaskName step(String name) {
        return below(name, fileName(name, UNFIT_FOR_A_STEP));
    }

    /** For a task that the document does not have. No step's id or folder has its form. */
    TaskName helper(String role, String name) {
        return below("#" + role + "." + name, role + "." + fileName(name, UNFIT_FOR_A_STEP));
    }

    private TaskName below(String name, String fileName) {
        String slash = id.isEmpty() ? "" : "/";
        return new TaskName(id + slash + name, kind + slash + name, folder + fileName + "/", label);
    }

    /** One of the runs of a scattered step. */
    TaskName item(String itemLabel) {
        String shown = shortened(UNFIT_FOR_AN_ID.matcher(itemLabel).replaceAll("_"), itemLabel);
        return new TaskName(id + "[" + shown + "]", kind, folder + fileName(shown, UNFIT_FOR_A_LABEL) + "/", itemLabel);
    }

    Link.Port port(String output, boolean hasFiles) {
        return new Link.Port(folder + fileName(output, UNFIT_FOR_A_STEP), hasFiles);
    }

    private static String fileName(String name, Pattern unfit) {
        return shortened(unfit.matcher(name).replaceAll("_"), name);
    }

    /** A name that has lost anything ends in a hash of the original, so that different ones stay different. */
    private static String shortened(String name, String original) {
        if (name.equals(original) && !name.isEmpty() && name.length() <= LONGEST_NAME) {
            return name;
        }
        int[] characters = name.codePoints().limit(LONGEST_NAME - 13).toArray();
        return new String(characters, 0, characters.length) + "~"
                + FileObjects.uniqueName(original).substring(0, 12);
    }
}
