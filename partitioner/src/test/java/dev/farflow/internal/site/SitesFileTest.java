package dev.farflow.internal.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SitesFileTest {
    private static final String THREE_SITES = """
            sites:
              north:
                ssh: me@login.invalid:2222
                nodes: [n01, n02]
                slots: 8
                memory: 64GB
                resources: {gpu: 2}
                speed: 1.5
                setup: module load java
                java: /opt/jdk/bin/java
                scratch: ~/scratch
              desk: {slots: 4, nodes: 2, scratch: tmp/../store, data: ~}
              south:
                slurm: {partition: batch, account: astro, nodes: 3, time: 2h, args: [--qos=long]}
                storage: gfarm:///astro/me
            network:
              latency: 50ms
              emulate: true
              links:
                - {between: [north, south], bandwidth: 1Gbit/s}
            inputs: everywhere
            results: stay
            lease: 10m
            sshConfig: ~/.ssh/config
            """;

    @TempDir
    Path folder;

    private Platform read(String yaml) throws IOException {
        return SitesFile.read(Files.writeString(folder.resolve("sites.yaml"), yaml));
    }

    @Test
    void nodesAreNamedAndNumberedAcrossSites() throws IOException {
        Platform platform = read(THREE_SITES);

        assertThat(platform.nodes())
                .extracting(node -> node.index() + " " + node.name())
                .containsExactly("0 n01", "1 n02", "2 desk-1", "3 desk-2", "4 south-1", "5 south-2", "6 south-3");
        assertThat(platform.nodes().get(1))
                .isEqualTo(new Node(1, 0, "n02", 8, 64_000_000_000L, Map.of("gpu", 2L), true, Node.NO_CAP));
        assertThat(platform.sites()).extracting(Site::remote).containsExactly(true, false, true);
        assertThat(platform.site(0).speed()).isEqualTo(1.5);
        assertThat(platform.home()).isEqualTo(1);
        assertThat(platform.inputsEverywhere()).isTrue();
        assertThat(platform.resultsComeHome()).isFalse();
    }

    @Test
    void aLinkHoldsBothWaysAndInheritsWhatItOmits() throws IOException {
        Network network = read(THREE_SITES).network();

        assertThat(network.link(0, 2)).isEqualTo(network.link(2, 0)).isEqualTo(new Link(125e6, 0.05));
        assertThat(network.link(0, 1)).isEqualTo(new Link(12.5e6, 0.05));
        assertThat(network.emulate()).isTrue();
    }

    @Test
    void onlyLocalFoldersAreResolved() throws IOException {
        Platform platform = read(THREE_SITES);

        assertThat(platform.site(0).scratch()).isEqualTo("~/scratch");
        assertThat(platform.site(1).scratch()).isEqualTo(folder.resolve("store").toString());
        assertThat(Path.of(platform.site(1).data())).isEqualTo(Path.of(ThisMachine.homeDirectory()));
    }

    @Test
    void aBareLocalSiteIsThisMachine() throws IOException {
        assertThat(read("sites:\n  local:\n"))
                .usingRecursiveComparison()
                .ignoringFieldsOfTypes(Location.class)
                .isEqualTo(Platform.local());
        assertThat(Platform.local().site(0).slots())
                .isEqualTo(Runtime.getRuntime().availableProcessors());
    }

    @Test
    void withNoLocalSiteHomeIsAPlaceOfItsOwn() throws IOException {
        Platform platform = read("""
                sites: {far: {ssh: far.invalid}}
                network: {links: [{between: [home, far], latency: 0}]}
                """);

        assertThat(platform.nodes())
                .containsExactly(
                        new Node(0, 0, "far-1", 1, Long.MAX_VALUE, Map.of(), true, Node.NO_CAP),
                        new Node(1, 1, "home-1", 0, 0, Map.of()));
        assertThat(platform.site(platform.home()).name()).isEqualTo("home");
        assertThat(platform.network().link(0, 1).latencySeconds()).isZero();
        assertThat(read("{sites: {a: {}}, home: home}").home()).isEqualTo(1);
    }

    @Test
    void uniformSitesAreNamedWithLetters() {
        Platform platform = Platform.uniform(28, 3);

        assertThat(platform.sites()).extracting(Site::name).startsWith("a", "b").endsWith("z", "aa", "ab");
        assertThat(platform.sites()).extracting(Site::slots).containsOnly(3);
        assertThat(platform.inputsEverywhere()).isTrue();
        assertThatThrownBy(() -> Platform.uniform(65, 1)).isInstanceOf(BadInputException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sites: {}                                                  | 1 to 64 sites
            sites: [a, b]                                              | not a list
            sites: {home: {}}                                          | home is reserved
            sites: {../a: {}}                                          | cannot name a site
            sites: {a: {slot: 1}}                                      | did you mean 'slots'?
            sites: {a: {slots: -1}}                                    | whole number from 0
            sites: {a: {slots: 0}}                                     | no site has a slot
            sites: {a: {memory: 64}}                                   | needs a unit
            sites: {a: {speed: 0}}                                     | speed must be a number
            sites: {a: {speed: NaN}}                                   | speed must be a number
            sites: {a: {nodes: 1000000000}}                            | from 1 to 10000
            sites: {a: {nodes: n01}}                                   | a list of names
            sites: {a: {}, b: {nodes: [a-1]}}                          | a-1 is already taken in a
            sites: {a: {data: ~someone/x}}                             | only ~ or ~/
            sites: {a: {ssh: null}}                                    | user@host:port
            sites: {a: {ssh: -v}}                                      | user@host:port
            sites: {a: {ssh: 'h.invalid:99999'}}                       | user@host:port
            sites: {a: {ssh: h.invalid, nodes: 2}}                     | need names
            sites: {a: {slurm: {time: 30}}}                            | needs a unit
            sites: {a: {slurm: {}, nodes: 2}}                          | Slurm chooses
            sites: {a: {storage: somewhere}}                           | absolute path or a URL
            {sites: {lab: {}}, home: lap}                              | no site 'lap'; did you mean 'lab'?
            {sites: {a: {}}, inputs: stay}                             | home or everywhere
            {sites: {a: {}}, network: {bandwidth: 100}}                | not a bandwidth
            {sites: {a: {}}, network: {latency: 20}}                   | needs a unit
            {sites: {a: {}}, network: {links: [{between: [a, z]}]}}    | no site 'z'
            {sites: {a: {}}, network: {links: [{between: [a, a]}]}}    | two different sites
            {sites: {a, b}, network: {links: [between: [a, b], between: [b, a]]}} | listed twice
            """)
    void aBadFileIsRefusedOnItsLine(String yaml, String message) {
        assertThatThrownBy(() -> read("# Sites\n" + yaml))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("sites.yaml:2: ", message);
    }

    @Test
    void aDamagedFileGivesAUsablePlatformOrAnErrorThatNamesIt() throws IOException {
        List<String> splinters =
                List.of("", "0", "-", "e99", "[", "]", "{}", ",", ": ", "\n", "~", "null", "home", "*");
        Random random = new Random(2012);
        int accepted = 0;
        for (int round = 0; round < 2000; round++) {
            int start = random.nextInt(THREE_SITES.length());
            String damaged = new StringBuilder(THREE_SITES)
                    .replace(start, start + random.nextInt(8), splinters.get(random.nextInt(splinters.size())))
                    .toString();
            try {
                assertThat(read(damaged).sites()).as(damaged).anyMatch(site -> site.slots() > 0);
                accepted++;
            } catch (BadInputException e) {
                assertThat(e.getMessage())
                        .startsWith(folder.resolve("sites.yaml").toString());
            }
        }
        assertThat(accepted).isBetween(50, 1950);
    }
}
