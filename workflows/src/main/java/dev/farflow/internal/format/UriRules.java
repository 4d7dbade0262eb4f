package dev.farflow.internal.format;

import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Uris;
import java.util.regex.Pattern;

/** What a URI in a workflow file may look like. No error quotes the URI, which may hold a password. */
final class UriRules {
    /** The way out for whoever writes a URI where a task's output belongs. */
    static final String NOT_AN_OUTPUT =
            "is a URI; write a relative path, and to deliver results there, put results: URI in the sites file";

    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^\\]]*\\]|[^:]*)(:[0-9]*)?");

    private UriRules() {}

    /** Also suits a URI in which names have yet to be replaced. */
    static void refusePassword(String uri, Value source) {
        String authority = Uris.authority(uri);
        if (authority.lastIndexOf(':', authority.lastIndexOf('@')) >= 0) {
            throw source.error("this URI holds a password, which would show in logs and reports;"
                    + " leave it out, and log in with a key");
        }
    }

    /** Checks a URI whose names have been replaced. */
    static void check(String uri, Value source) {
        refusePassword(uri, source);
        String authority = Uris.authority(uri);
        if (PathText.isPattern(authority)) {
            throw source.error("this URI has a wildcard or a capture before its path; spell out the server,"
                    + " or write three slashes if it has none, as in gfarm:///data/*");
        }
        if (!HOST_AND_PORT
                .matcher(authority.substring(authority.lastIndexOf('@') + 1))
                .matches()) {
            throw source.error(
                    "this URI has a port that is no number; write scheme://user@host:port/path," + " with no password");
        }
        if (Uris.isWeb(uri) && uri.endsWith("/")) {
            throw source.error("this URI ends in / and so names a directory, but http and https cannot list one;"
                    + " name each file, and write %2F for a slash that ends a query");
        }
    }
}
