# Loads a Rakefile while its questions about the folder are recorded, at home, or answered from that record, on a node.
module Farflow
  HERE = Dir.pwd

  # A path that starts with the folder means the sandbox on a node.
  def self.portable(value) = respell(value, HERE, "\0")
  def self.local(value) = respell(value, "\0", HERE)

  def self.respell(value, from, to)
    return value.map { |item| respell(item, from, to) } if value.is_a?(Array)
    value.is_a?(String) && value.valid_encoding? ? value.gsub(from) { to } : value
  end

  module Loading
    QUESTIONS = {
      Dir.singleton_class => %i[glob [] entries children exist?],
      File.singleton_class => %i[exist? file? directory? size size? zero? mtime],
      FileUtils => %i[uptodate?],
      FileUtils.singleton_class => %i[uptodate?],
      Object => %i[` system]
    }.freeze

    class << self
      attr_reader :answers

      def load(rakefile, answers = {})
        @answers = answers
        QUESTIONS.each { |owner, names| owner.prepend(interception(owner, names)) }
        rake = Rake.application
        rake.instance_variable_set(:@rakefile, rakefile)
        observing do
          Rake.load_rakefile(File.expand_path(rakefile))
          Dir.glob("rakelib/*.rake").sort.each { |file| rake.add_import(file) }
          rake.load_imports
        end
      end

      def active? = @active

      # A question may come twice, around a command that changes its answer, so each has a list of answers.
      def answer(question, &ask)
        unless @answers.frozen?
          return observing(false, &ask).tap { |found| (@answers[question] ||= []) << Farflow.portable(found) }
        end
        return ask.call if @answers.fetch(question, []).empty?
        found = @answers[question].shift
        Process.wait(spawn(found ? "true" : "false")) if question.start_with?("system ", "` ") # sets $?
        Farflow.local(found)
      end

      private

      def observing(active = true)
        before, @active = @active, active
        yield
      ensure
        @active = before
      end

      def interception(owner, names)
        Module.new do
          names.each do |name|
            define_method(name) do |*arguments, **options, &block|
              words = Farflow.portable(arguments.flatten.map(&:to_s))
              # Libraries are looked for by absolute paths, and lie elsewhere on a node.
              foreign = [Dir, File].map(&:singleton_class).include?(owner) && words.first&.start_with?("/") && !caller_locations(1, 1)[0].path.start_with?(HERE)
              next super(*arguments, **options, &block) if foreign || !Loading.active?
              question = "#{name} #{[owner.to_s, *(words - ["{}"]), *Farflow.portable(options.flatten.map(&:to_s))].join(" ")}"
              found = Loading.answer(question) { super(*arguments, **options, &nil) }
              block && found.is_a?(Array) ? found.each(&block) && nil : found
            end
            private name if [Object, FileUtils].include?(owner)
          end
        end
      end
    end
  end
end
