package dev.farflow.internal.sandbox;

import com.google.gson.JsonParser;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.node.StagedFiles;
import dev.farflow.internal.cwl.node.ToolRun;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The pipes of a CWL step. A port is a value and a directory, and only the writer can work out the value, which names the
 * file in that directory. So it tells the reader, which then makes the port with the pipe in it.
 */
final class CwlPipes {
    private final Wire.Start start;
    private final Job job;
    private final StagedFiles files;
    private final PipeEnds ends;
    private final List<Path> written = new ArrayList<>();

    CwlPipes(Wire.Start start, Job job, StagedFiles files, PipeEnds ends) {
        this.start = start;
        this.job = job;
        this.files = files;
        this.ends = ends;
    }

    /** Before the tool is prepared. It waits for the writers. */
    void stageInputs(Path folder) throws IOException, Sandbox.Rejection {
        for (Link.Port port : job.portsRead()) {
            if (start.containsPipes(port.filesPath())) {
                String value = ends.awaitLabel(port.filesPath());
                String directory = files.placeOfPort(port.filesPath());
                Files.writeString(folder.resolve(files.placeOfPort(port.valuePath())), value);
                ends.place(
                        port.filesPath(),
                        Files.createDirectories(folder.resolve(directory)).resolve(nameIn(value)));
                files.add(port.filesPath(), directory, null);
            }
        }
    }

    /** After the tool has been prepared. */
    void announceOutputs(ToolRun run) {
        job.outputs().forEach((name, port) -> {
            if (start.containsPipes(port.filesPath())) {
                String value = run.foretell(name);
                Path place = files.outdir().resolve(nameIn(value));
                written.add(place);
                ends.place(port.filesPath(), place);
                ends.label(port.filesPath(), value);
            }
        });
    }

    private static String nameIn(String value) {
        return FileObjects.basename(JsonParser.parseString(value).getAsJsonObject());
    }

    /** After the command has succeeded. An empty file takes each pipe's place, so the outputs are collected as usual. */
    void closeOutputs(ToolRun run) throws IOException {
        if (!written.isEmpty() && run.namedItsOutputs()) {
            throw new CwlException("it wrote cwl.output.json");
        }
        for (Path place : written) {
            Files.delete(place);
            Files.createFile(place);
        }
    }
}
