package dev.farflow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource({
        "/a b/100%/#1*?, file, '', /a b/100%/#1*?",
        "/a//b/./c/, file, '', /a/b/c",
        "file:///a%20b+c, file, '', /a b+c",
        "file:/a, file, '', /a",
        "gfarm:///星/%20, gfarm, '', /星/%20",
        "HDFS://name:8020, hdfs, name:8020, /",
        "sftp://me@[::1]:22/a:b@c, sftp, me@[::1]:22, /a:b@c",
        "https://web//a%20b/?q=/./, https, web, //a%20b/?q=/./"
    })
    void parsesTextAndGivesItBack(String text, String scheme, String authority, String path) {
        Address address = Address.parse(text);

        assertThat(address).extracting("scheme", "authority", "path").containsExactly(scheme, authority, path);
        assertThat(Address.parse(address.toString())).isEqualTo(address);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sftp://me:secret@host/a", "https://me:secret/1@host/a", "http://me:secret#@host"})
    void refusesAPasswordWithoutRepeatingIt(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Address.parse(text))
                .withMessageContaining("password")
                .withMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "a/b", "file://host/a", "file:///100%", "sftp://host:port/a", "http://host:70000", "/a\0b"})
    void refusesWhatNamesNoFile(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Address.parse(text));
    }

    @Test
    void aColonAloneMakesNoUri() {
        assertThat(Address.isUri("12:00/log")).isFalse();
        assertThat(Address.isUri("run:/log")).isFalse();
        assertThat(Address.isUri("s3://bucket/log")).isTrue();
    }

    @Test
    void escapesANameOnlyBelowAWebUrl() {
        assertThat(Address.parse("gfarm:///").resolve("a b/#")).hasToString("gfarm:///a b/#");
        assertThat(Address.parse("http://web/d?key=1").resolve("a b/#")).hasToString("http://web/d/a%20b/%23?key=1");
    }

    @Test
    void aSystemIsASchemeAndAnAuthority() {
        Address address = Address.parse("hdfs://one/a");

        assertThat(address.sameSystemAs(Address.parse("hdfs://one/b"))).isTrue();
        assertThat(address.sameSystemAs(Address.parse("hdfs://two/a"))).isFalse();
        assertThat(address.sameSystemAs(Address.parse("sftp://one/a"))).isFalse();
    }
}
