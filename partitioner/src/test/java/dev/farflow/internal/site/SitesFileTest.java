package dev.farflow.internal.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
                .containsExactly(
                        "0 n01",
                        "1 n02",
                        "2 desk-1",
                        "3 desk-2",
                        "4 south-1",
                        "5 south-2",
                        "6 south-3",
                        "7 south-login");
        assertThat(platform.nodes().get(1))
                .isEqualTo(new Node(1, 0, "n02", 8, 64_000_000_000L, Map.of("gpu", 2L), true, Node.NO_CAP));
        assertThat(platform.sites()).extracting(Site::remote).containsExactly(true, false, true);
        assertThat(platform.site(0).speed()).isEqualTo(1.5);
        assertThat(platform.home()).isEqualTo(1);
        assertThat(platform.inputsEverywhere()).isTrue();
        assertThat(platform.resultsComeHome()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'n[01-04]'            | n01 n02 n03 n04
            'n[9-11]'             | n9 n10 n11
            'n[098-100,5,007]'    | n098 n099 n100 n5 n007
            'r[1-2]n[01-02]'      | r1n01 r1n02 r2n01 r2n02
            'n[1-2]-ib'           | n1-ib n2-ib
            'n[1-2],gpu3 big'     | n1 n2 gpu3 big
            n01                   | n01
            ['n[1-2]', big]       | n1 n2 big
            """)
    void nodesMayBeASlurmHostlist(String hostlist, String names) throws IOException {
        Site site =
                read("sites: {a: {ssh: a.invalid, nodes: " + hostlist + "}}").site(0);

        assertThat(site.nodes()).extracting(Node::name).containsExactly(names.split(" "));
        assertThat(site.access().agents()).isInstanceOf(Access.OnNamedHosts.class);
    }

    @ParameterizedTest
    @CsvSource({
        "120, PT2H",
        "30:00, PT30M",
        "90:30, PT1H31M",
        "01:30:00, PT1H30M",
        "1-12, PT36H",
        "1-12:30, PT36H30M",
        "2-00:00:00, PT48H",
        "0, PT0S",
        "UNLIMITED, PT0S",
        "2h, PT2H",
        "1h30m, PT1H30M"
    })
    void aSlurmTimeIsReadAsSbatchReadsIt(String typed, Duration meant) throws IOException {
        Site site = read("sites:\n  a:\n    slurm:\n      time: " + typed).site(0);

        assertThat(site.shapes().get(0).time()).isEqualTo(meant);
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
        assertThat(Path.of(platform.site(1).data())).isEqualTo(ThisMachine.home());
    }

    @Test
    void aBareLocalSiteIsThisMachine() throws IOException {
        assertThat(read("sites:\n  local:\n"))
                .usingRecursiveComparison()
                .ignoringFieldsOfTypes(Location.class)
                .ignoringFields("file")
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
            sites: {a: {nodes: four}}                                  | a list of names
            sites: {a: {nodes: 4 nodes}}                               | a list of names
            sites: {a: {nodes: ['']}}                                  | a list of names
            sites: {a: {nodes: 'n[1-4'}}                               | without its partner
            sites: {a: {nodes: 'n[4-1]'}}                              | runs backwards
            sites: {a: {nodes: 'n[a-c]'}}                              | numbers and ranges
            sites: {a: {nodes: 'n[1-999999999999]'}}                   | more than 10000 names
            sites: {a: {nodes: 'r[1-101]n[1-100]'}}                    | more than 10000 names
            sites: {a: {nodes: 'n[1-3,2]'}}                            | n2 is already taken
            sites: {a: {nodes: '../n[1-2]'}}                           | cannot name a site or node
            sites: {a: {}, b: {nodes: [a-1]}}                          | a-1 is already taken in a
            sites: {a: {data: ~someone/x}}                             | only ~ or ~/
            sites: {a: {ssh: null}}                                    | user@host:port
            sites: {a: {ssh: -v}}                                      | user@host:port
            sites: {a: {ssh: 'h.invalid:99999'}}                       | user@host:port
            sites: {a: {ssh: h.invalid, nodes: 2}}                     | need names
            sites: {a: {slurm: {time: 1.5}}}                           | needs a unit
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
