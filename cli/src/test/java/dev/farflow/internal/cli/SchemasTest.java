package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.site.SitesFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemasTest {
    @TempDir
    Path folder;

    private static String schema(String name) throws IOException {
        return Files.readString(Workspace.CHECKOUT.resolve("schemas/" + name + ".schema.json"));
    }

    private static List<?> faults(String name, String yaml) throws IOException {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
                .getSchema(schema(name), InputFormat.JSON)
                .validate(yaml, InputFormat.YAML);
    }

    private Object read(String name, String yaml) throws IOException {
        Path file = Files.writeString(folder.resolve("file.yaml"), yaml);
        return name.equals("sites") ? SitesFile.read(file) : WorkflowFile.read(file, ReadOptions.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource({"workflow, pi/workflow.yaml", "workflow, words/workflow.yaml", "sites, three-sites.yaml"})
    void theExamplesAreValid(String name, String example) throws IOException {
        assertThat(faults(name, Files.readString(Workspace.CHECKOUT.resolve("workflows/examples/" + example))))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workflow | ''                                    | {tasks: {a: {run: x}}, KEY}
            workflow | /definitions/task                     | {tasks: {a: {run: x, KEY}}}
            workflow | /definitions/task/properties/estimate | {tasks: {a: {run: x, estimate: {KEY}}}}
            sites    | ''                                    | {sites: {a: {}}, KEY}
            sites    | /definitions/site                     | {sites: {a: {KEY}}}
            sites    | /definitions/slurm                    | {sites: {a: {slurm: {KEY}}}}
            sites    | /definitions/launch                   | {sites: {a: {launch: [{submit: x, KEY}]}}}
            sites    | /definitions/kubernetes               | {sites: {a: {kubernetes: {image: x, KEY}}}}
            sites    | /properties/network                   | {sites: {a: {}}, network: {KEY}}
            sites    | /definitions/link                     | {sites: {a: {}, b: {}}, network: {links: [{between: [a, b], KEY}]}}
            """)
    void eachMappingHasExactlyTheKeysThatItsReaderTakes(String name, String pointer, String template)
            throws IOException {
        JsonNode properties = new ObjectMapper().readTree(schema(name)).at(pointer + "/properties");
        List<String> keys = properties
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> !key.equals("$schema"))
                .toList();
        String valid = "{$schema: here.json, " + template.replace("KEY", "").substring(1);
        String invalid = template.replace("KEY", "qqqqqqqq: 1");

        assertThat(properties).allMatch(property -> property.has("description"));
        assertThat(faults(name, valid)).isEmpty();
        assertThat(read(name, valid)).isNotNull();
        assertThat(faults(name, invalid)).singleElement().asString().contains("qqqqqqqq");
        assertThatThrownBy(() -> read(name, invalid))
                .satisfies(e -> assertThat(e.getMessage()
                                .replaceFirst(".*; choose from ", "")
                                .split(", ", -1))
                        .containsExactlyInAnyOrderElementsOf(keys));
    }
}
