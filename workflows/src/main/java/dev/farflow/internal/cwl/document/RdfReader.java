package dev.farflow.internal.cwl.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads {@code rdfs:subClassOf} and {@code owl:equivalentClass} between named classes, from RDF/XML or Turtle. */
final class RdfReader {
    private static final String RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
    private static final String SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf";
    private static final String EQUIVALENT = "http://www.w3.org/2002/07/owl#equivalentClass";

    /** A comment, an IRI, a string, a punctuation mark or a name, which does not end in a dot. */
    private static final Pattern TURTLE_TOKEN = Pattern.compile("#.*|<[^>]*+>|(?s:\"\"\".*?\"\"\")"
            + "|\"(?:[^\"\\\\]++|\\\\.)*+\"|[;,.\\[\\]()]|[^\\s;,\\[\\]()<\"]*[^\\s;,.\\[\\]()<\"]");

    private final Multimap<String, String> narrower = LinkedHashMultimap.create();

    private RdfReader() {}

    /** For each class, its direct subclasses and its equivalents. */
    static Multimap<String, String> narrowerClasses(Path file) {
        RdfReader reader = new RdfReader();
        try (InputStream bytes = Document.open(file)) {
            if (file.toString().matches("(?i).*\\.(?:ttl|n3|nt)")) {
                reader.readTurtle(new String(bytes.readAllBytes(), UTF_8));
            } else {
                reader.readXml(bytes);
            }
        } catch (IOException e) {
            throw Document.unreadable(file, e);
        } catch (XMLStreamException e) {
            throw new BadInputException(
                    new Location(
                            file.toString(),
                            e.getLocation() == null ? 0 : e.getLocation().getLineNumber()),
                    "this is not valid RDF/XML; the name of a Turtle file must end in .ttl");
        }
        return reader.narrower;
    }

    private void add(String subject, String predicate, String object) {
        if (!subject.isEmpty() && !object.isEmpty() && (predicate.equals(SUBCLASS) || predicate.equals(EQUIVALENT))) {
            narrower.put(object, subject);
            if (predicate.equals(EQUIVALENT)) {
                narrower.put(subject, object);
            }
        }
    }

    /** An open element: its name, and the class that it describes, if any. */
    private record Element(String name, String about) {}

    private void readXml(InputStream bytes) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
        XMLStreamReader xml = factory.createXMLStreamReader(bytes);
        List<Element> open = new ArrayList<>(List.of(new Element("", ""), new Element("", "")));
        while (xml.hasNext()) {
            int event = xml.next();
            if (event == XMLStreamConstants.START_ELEMENT) {
                Element element = new Element(
                        xml.getNamespaceURI() + xml.getLocalName(),
                        Strings.nullToEmpty(xml.getAttributeValue(RDF, "about")));
                Element parent = open.get(open.size() - 1);
                add(parent.about(), element.name(), Strings.nullToEmpty(xml.getAttributeValue(RDF, "resource")));
                add(open.get(open.size() - 2).about(), parent.name(), element.about());
                open.add(element);
            } else if (event == XMLStreamConstants.END_ELEMENT) {
                open.remove(open.size() - 1);
            }
        }
    }

    /** What stands in brackets describes classes without names, and is passed over. */
    private void readTurtle(String text) {
        Map<String, String> prefixes = new HashMap<>();
        List<String> terms = new ArrayList<>();
        int depth = 0;
        for (Matcher tokens = TURTLE_TOKEN.matcher(text); tokens.find(); ) {
            String token = tokens.group();
            if (token.equals("[") || token.equals("(") || token.equals("]") || token.equals(")")) {
                depth += token.equals("[") || token.equals("(") ? 1 : -1;
                terms.addAll(depth == 0 ? List.of("") : List.of());
            } else if (depth == 0 && !token.startsWith("#")) {
                addToken(token, terms, prefixes);
            }
        }
    }

    /** The terms are the subject, predicate and object so far. */
    private void addToken(String token, List<String> terms, Map<String, String> prefixes) {
        if (token.length() == 1 && ".;,".contains(token)) {
            terms.subList(Math.min(terms.size(), ".;,".indexOf(token)), terms.size())
                    .clear();
            return;
        }
        terms.add(token);
        if (terms.size() == 3 && terms.get(0).matches("(?i)@?prefix")) {
            prefixes.put(terms.get(1), iri(token, prefixes));
            terms.clear();
        } else if (terms.size() == 3) {
            add(iri(terms.get(0), prefixes), iri(terms.get(1), prefixes), iri(token, prefixes));
        }
    }

    private static String iri(String term, Map<String, String> prefixes) {
        if (term.startsWith("<")) {
            return term.substring(1, term.length() - 1);
        }
        int local = term.indexOf(':') + 1;
        String namespace = prefixes.get(term.substring(0, local));
        return namespace == null ? "" : namespace + term.substring(local);
    }
}
